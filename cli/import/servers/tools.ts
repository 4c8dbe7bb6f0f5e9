import * as v from "valibot";
import { load, Policy, toTool } from "../../../shared/tooling.ts";
import type { JsonSchema, Lock, Mask } from "../../../shared/tooling.ts";
import { sentences, snake } from "../text.ts";

const [{ mcp }, { narrow }, { checkTools }] = await Promise.all([
  load.mcp(),
  load.narrow(),
  load.check(),
]);

const MAX_NAME = 48;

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

/** The name that `narrow()` gives a tool by itself. */
export const usualName = (tool: string): string =>
  tool
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "_");

/** Descriptions refer to tools by name, so a name changes only if it is taken or not valid. */
export function freeName(
  server: string,
  tool: string,
  isShared: boolean,
  taken: Set<string>,
): string {
  const usual = usualName(tool);
  const fits = /^[a-z]/.test(usual) && !isShared && !taken.has(usual);
  const base = (fits ? usual : snake(`${server} ${tool}`)).slice(0, MAX_NAME);
  let name = base;
  for (let n = 2; taken.has(name); n++) name = `${base.slice(0, MAX_NAME - 4)}_${n}`;
  taken.add(name);
  return name;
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
