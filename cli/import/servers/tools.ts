import * as v from "valibot";
import { load, Policy, toTool } from "../../../shared/tooling.ts";
import type { JsonSchema, Lock, Mask } from "../../../shared/tooling.ts";
import { sentences } from "../text.ts";
import { usualName } from "./names.ts";

const [{ mcp }, { narrow }, { checkTools }] = await Promise.all([
  load.mcp(),
  load.narrow(),
  load.check(),
]);

/** What a pinned tool needs changed to be served. */
export interface Spec {
  name?: string;
  description?: string;
  arguments?: Record<string, { hide: true }>;
}

export interface KeptTool {
  tool: string;
  spec: Spec;
  mask: Mask;
}

/** Makes the mask of a pinned tool, and mends what `check` would refuse and can be mended unasked. */
export async function keptTool(
  server: string,
  lock: Lock,
  tool: string,
  name: string,
): Promise<KeptTool> {
  const base = mcp({ name: server, url: "https://example.com", lock, labels: [] }).tools[tool]!;
  const { title, description, inputSchema } = base.definition;
  const spec: Spec = {};
  if (name !== usualName(tool)) spec.name = name;
  if (!description?.trim())
    spec.description = sentences(title, 200) || `Runs ${tool} of ${server}.`;
  const make = (): Mask => narrow(base, spec as never) as Mask;

  const toolset = { name: server, tools: [toTool(make())] };
  const { findings } = await checkTools([toolset], { policy: v.parse(Policy, {}) });
  const { properties = {}, required = [] } = inputSchema as JsonSchema;
  for (const { level, argument = "" } of findings) {
    if (level !== "error" || !Object.hasOwn(properties, argument) || required.includes(argument))
      continue;
    (spec.arguments ??= {})[argument.replaceAll(".", "\\.")] = { hide: true };
  }
  return { tool, spec, mask: make() };
}
