import { serve } from "toolmask";
import { stockPrice } from "../masks/yahoo/stock-price.ts";

export default serve({ name: "stock-price", masks: [stockPrice] });
