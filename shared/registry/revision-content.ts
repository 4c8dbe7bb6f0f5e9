import { differences } from "../schema/diff.ts";
import type { Difference } from "../schema/diff.ts";
import type { RegistryContext } from "./context.ts";
import { isReordered } from "./merge.ts";
import { refsOf } from "./records.ts";
import type { Revision } from "./records.ts";

/** All that a revision decides, by tool name: also the fixed values and prompts that no list shows. */
export async function content(
  { store }: RegistryContext,
  revision: Revision | undefined,
): Promise<object> {
  if (!revision) return { callers: [], scopes: [], tools: {} };
  const { toolset, definitions } = revision;
  const contracts = new Map(
    (await store.versions(refsOf(toolset))).map(({ ref, contract }) => [ref, contract]),
  );
  const tools = toolset.tools.map(({ use, split }) => [
    contracts.get(use)!.tool.name,
    {
      version: use,
      ...contracts.get(use),
      ...(split && { split: { ...split, ...contracts.get(split.use) } }),
    },
  ]);
  const specs = Object.entries(definitions).filter(([, { kind }]) => kind !== "deployed");
  return {
    ...toolset,
    tools: Object.fromEntries(tools),
    ...(specs.length > 0 && { specs: Object.fromEntries(specs) }),
  };
}

/** Where the `content` of two revisions differs. To take a tool away breaks its callers too. */
export function contentDifferences(before: object, after: object): Difference[] {
  const found = differences(before, after).map((one) =>
    one.path[0] === "tools" && one.path.length === 2 ? { ...one, breaking: !one.after } : one,
  );
  const names = (side: object): string[] => Object.keys((side as { tools: object }).tools);
  const order = { path: ["order"], before: names(before), after: names(after), breaking: false };
  return isReordered(order.before, order.after) ? [...found, order] : found;
}
