import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { notifyEngineering } from "../masks/notify/notify-engineering.ts";

export default serve({ name: "notify", masks: [notifyEngineering], state: conversations() });
