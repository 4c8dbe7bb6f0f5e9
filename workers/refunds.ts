import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { refundOrder } from "../masks/shop/refund-order.ts";
import { verifyCustomer } from "../masks/shop/verify-customer.ts";

export default serve({
  name: "refunds",
  masks: [verifyCustomer, refundOrder],
  state: conversations(),
});
