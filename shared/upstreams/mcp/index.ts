export { curate } from "./curate.ts";
export { resultText } from "../../mask/result.ts";
export { mcp } from "./mcp.ts";

export type { CurateSpec } from "./curate.ts";
export type { Lock, McpOptions, McpTool, McpUpstream } from "./options.ts";
