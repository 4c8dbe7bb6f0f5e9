export type Sdk = typeof import("./mcp-sdk.js");

let loaded: Sdk | undefined;

/**
 * The MCP SDK, which most requests never need. Even unused, its source would slow each cold start,
 * so wrangler uploads it as a module of its own when `base_dir` names this folder.
 */
export async function loadSdk(): Promise<Sdk> {
  return (loaded ??= await import("./mcp-sdk.js"));
}
