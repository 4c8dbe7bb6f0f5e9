import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { summariseLog } from "../masks/logs/summarise-log.ts";

export default serve({ name: "log-summary", masks: [summariseLog], state: conversations() });
