import { serve } from "toolmask";
import { orderStatus } from "../masks/shop/order-status.ts";

export default serve({ name: "order-status", masks: [orderStatus] });
