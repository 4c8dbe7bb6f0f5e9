import { serve } from "toolmask";
import { notifyEngineering } from "../masks/notify/notify-engineering.ts";

export default serve({ name: "notify", masks: [notifyEngineering] });
