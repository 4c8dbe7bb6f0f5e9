import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { salesSummary } from "../masks/shop/sales-summary.ts";
import { updatePaymentPlan } from "../masks/shop/update-payment-plan.ts";

export default serve({
  name: "shop-ops",
  masks: [updatePaymentPlan, salesSummary],
  state: conversations(),
});
