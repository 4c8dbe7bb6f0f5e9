export { curate } from "./compose/curate.ts";
export { resultText } from "./mask/result.ts";
export { mcp } from "./upstreams/mcp/mcp.ts";

export type { CurateSpec } from "./compose/curate.ts";
export type { Lock, McpOptions, McpTool, McpUpstream } from "./upstreams/mcp/options.ts";
