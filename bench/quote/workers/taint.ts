import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { labelledMask } from "../mask.ts";

export { ConversationObject } from "toolmask/state";

export default serve({ masks: [labelledMask("stock_price", ["private"])], state: conversations() });
