import { serve } from "toolmask";
import { usage } from "toolmask/usage";
import { toolNames } from "../job.ts";
import { priceMask } from "../mask.ts";

declare const TOOLS: number;

export { UsageObject } from "toolmask/usage";

export default serve({ masks: toolNames(TOOLS).map(priceMask), usage: usage() });
