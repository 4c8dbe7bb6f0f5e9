import * as v from "valibot";
import type { RegistryContext } from "./context.ts";
import { conflictRefusal, mergeToolsets } from "./merge-records.ts";
import type { Merged } from "./merge.ts";
import { headOf, idOf, Percent, Ref, refsOf, Refused, Toolset } from "./records.ts";
import type { Entry, Past } from "./records.ts";
import { valid } from "./problems.ts";
import { publishToolset } from "./toolsets.ts";
import type { Published } from "./toolsets.ts";
import { versionFinder } from "./versions.ts";

// Each further try means that another editor's change got in.
export const MAX_TRIES = 8;

export function toolsetAt(history: Past[], agent: string, number: number): Toolset {
  if (number === 0) return { callers: [], scopes: [], tools: [] };
  const revision = history.find((one) => one.number === number);
  if (!revision) throw new Refused(404, `${agent} has no revision ${number}.`);
  return revision.toolset;
}

/** People type several names on a line. A comma belongs to a name only in one like "CN=a,O=b". */
export function withNamesApart(toolset: Toolset): Toolset {
  const apart = (names: string[]): string[] => {
    const parts = names.flatMap((name) => (name.includes("=") ? name : name.split(/[,\n]/)));
    return [...new Set(parts.map((name) => name.trim()).filter(Boolean))];
  };
  return { ...toolset, callers: apart(toolset.callers), scopes: apart(toolset.scopes) };
}

/** An edit of the revision `base`, made again on the newest one that is live or pending. */
export async function rebased(
  context: RegistryContext,
  agent: string,
  history: Past[],
  toolset: Toolset,
  base: number,
): Promise<Merged<Toolset> & { head: number }> {
  const head = headOf(history);
  const mine = withNamesApart(toolset);
  if (head === base) return { merged: mine, conflicts: [], head };
  const [was, theirs] = [toolsetAt(history, agent, base), toolsetAt(history, agent, head)];
  return { ...(await mergeToolsets(context, [was, mine, theirs])), head };
}

export async function publishEdit(
  context: RegistryContext,
  agent: string,
  { toolset, base, note }: { toolset: Toolset; base: number; note: string },
): Promise<Published> {
  for (let tries = 1; ; tries++) {
    const history = await context.store.history(agent);
    const { head, ...outcome } = await rebased(context, agent, history, toolset, base);
    if (outcome.conflicts.length > 0)
      throw conflictRefusal(`${agent} has changed since revision ${base}`, outcome, head);
    const newest = history[0]?.number ?? 0;
    const change = { toolset: valid(Toolset, outcome.merged), parent: head, note, newest };
    try {
      const published = await publishToolset(context, agent, change);
      return { ...published, ...(head !== base && head > 0 && { mergedWith: head }) };
    } catch (error) {
      if (!(error instanceof Refused && error.status === 409) || tries === MAX_TRIES) throw error;
    }
  }
}

export const ToolEdit = v.object({
  action: v.picklist(["use", "try", "promote", "stop"]),
  use: Ref,
  /** The version that gives way, where that is not the tool with the same name. */
  replace: v.optional(Ref),
  percent: v.optional(Percent, 10),
});

/** Gives a toolset a version, tries one on a share of conversations, or ends that trial. */
export async function withToolEdit(
  context: RegistryContext,
  toolset: Toolset,
  { action, use, replace, percent }: v.InferOutput<typeof ToolEdit>,
): Promise<Toolset> {
  const { tools } = toolset;
  const find = await versionFinder(context, [use, ...refsOf(toolset)]);
  const nameOf = (ref: string): string => find(ref).contract.tool.name;
  const name = nameOf(use);
  const entry =
    tools.find((one) => replace && [one.use, one.split?.use].includes(replace)) ??
    tools.find((one) => nameOf(one.use) === name) ??
    tools.find((one) => idOf(one.use) === idOf(use));
  const becomes = (next: Entry): Toolset => ({
    ...toolset,
    tools: entry ? tools.with(tools.indexOf(entry), next) : [...tools, next],
  });
  const split = entry?.split;
  if (action === "use") {
    if (!split || split.use === use) return becomes({ use });
    if (split.use === replace) return becomes({ ...entry, split: { ...split, use } });
    return becomes({ use, split });
  }
  if (!entry) throw new Refused(422, `The agent has no tool named ${name}.`);
  if (action === "try") {
    if (entry.use === use) throw new Refused(422, `Every conversation already gets ${use}.`);
    return becomes({ ...entry, split: { ...split, use, percent } });
  }
  if (!split) throw new Refused(422, `No other version of ${name} is being tried.`);
  return becomes({ use: action === "promote" ? split.use : entry.use });
}
