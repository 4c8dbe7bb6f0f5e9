export { longRuns } from "./long-runs.ts";
export { ask, wait } from "./operations.ts";

export type { LongRunOptions } from "./long-runs.ts";
