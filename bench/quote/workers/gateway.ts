import { serve } from "toolmask";
import { registry } from "toolmask/registry";
import { toolNames } from "../job.ts";
import { priceMask } from "../mask.ts";

declare const TOOLS: number;

export default serve({ masks: toolNames(TOOLS).map(priceMask), registry: registry() });
