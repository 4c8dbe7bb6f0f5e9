import { serve } from "toolmask";
import { registry } from "toolmask/registry";
import { conversations } from "toolmask/state";
import { usage } from "toolmask/usage";
import { orderDetails } from "../masks/shop/order-details.ts";
import { searchEverywhere, searches } from "../masks/shop/search-everywhere.ts";
import { priceHistory } from "../masks/yahoo/price-history.ts";

export { UsageObject } from "toolmask/usage";

export default serve({
  name: "gateway",
  masks: [orderDetails, ...Object.values(searches), searchEverywhere, priceHistory],
  registry: registry(),
  state: conversations(),
  usage: usage(),
});
