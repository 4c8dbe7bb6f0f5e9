export { curate } from "./curate.ts";
export { mcp, resultText } from "./mcp.ts";

export type { CurateSpec } from "./curate.ts";
export type { Lock, McpOptions, McpTool, McpUpstream } from "./options.ts";
