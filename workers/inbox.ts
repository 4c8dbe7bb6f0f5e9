import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { readInbox } from "../masks/shop/read-inbox.ts";

export default serve({ name: "inbox", masks: [readInbox], state: conversations() });
