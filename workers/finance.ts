import { serve } from "toolmask";
import { stockPrice } from "../masks/yahoo/stock-price.ts";
import { priceHistory } from "../masks/yahoo/price-history.ts";
import { companyRevenue } from "../masks/yahoo/company-revenue.ts";
import { marginProfile } from "../masks/yahoo/margin-profile.ts";
import { companyOverview } from "../masks/yahoo/company-overview.ts";

export default serve({
  name: "finance",
  masks: [stockPrice, priceHistory, companyRevenue, marginProfile, companyOverview],
});
