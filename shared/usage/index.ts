export { UsageObject } from "./usage-object.ts";
export { usage } from "./usage.ts";

export type { Failure, Suggestion, UsageReport } from "./types.ts";
export type { UsageOptions } from "./usage.ts";
