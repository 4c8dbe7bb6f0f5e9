/** From this compatibility date on, a Worker has Node's modules without asking. */
export const NODE_SINCE = "2026-08-04";
