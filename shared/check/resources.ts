import type { Mask } from "../mask/types.ts";
import type { McpTool } from "../upstreams/mcp/options.ts";
import { found } from "./finding.ts";
import type { Finding } from "./finding.ts";

/** The upstreams whose results pass as they are, and may link to resources. */
export function resourceFindings(masks: readonly Mask[]): Finding[] {
  const upstreams = masks
    .filter(({ relays }) => relays)
    .flatMap(({ operations }) => operations)
    .filter((operation) => (operation as Partial<McpTool>).server?.options.lock.resources)
    .map(({ upstream }) => upstream);
  return [...new Set(upstreams)].map((upstream) =>
    found(
      "resources",
      `${upstream} has resources, and a Worker serves only tools, so the model cannot open a link to one.`,
      "Keep a tool that reads them, or drop the links with `content`. Then waive this finding.",
      { argument: upstream },
    ),
  );
}
