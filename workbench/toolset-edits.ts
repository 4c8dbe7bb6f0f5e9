import type { Toolset } from "../shared/registry/records.ts";
import { canonical } from "../shared/schema/canonical.ts";
import { textIn } from "./view.ts";

type NameOf = (ref: string) => string;
type Entry = Toolset["tools"][number];

export const EMPTY: Toolset = { callers: [], scopes: [], tools: [] };

export function toolsetIn(form: URLSearchParams): Toolset {
  const lines = (name: string): string[] =>
    textIn(form, name)
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  const tools = form.getAll("keep").map((at) => {
    const use = textIn(form, `split:${at}`);
    const percent = Number(form.get(`percent:${at}`));
    return { use: textIn(form, `use:${at}`), ...(use && { split: { use, percent } }) };
  });
  const instructions = textIn(form, "instructions") && form.get("instructions");
  return {
    callers: lines("callers"),
    scopes: lines("scopes"),
    ...(instructions && { instructions }),
    tools,
  };
}

/** Adds a version, in place of `replaced` or of the tool with its name. */
export function withTool(
  toolset: Toolset,
  use: string,
  nameOf: NameOf,
  replaced?: string,
): Toolset {
  const { tools } = toolset;
  const named = (ref?: string): boolean => ref !== undefined && nameOf(ref) === nameOf(use);
  const at = tools.findIndex((one) => one.use === replaced || named(one.use));
  if (at < 0) return { ...toolset, tools: [...tools, { use }] };
  const { split } = tools[at]!;
  const keeps = named(split?.use) && split!.use !== use;
  return { ...toolset, tools: tools.with(at, { use, ...(keeps && { split }) }) };
}

/** Makes the changes from `parent` to `mine` again, on `live`. Where both changed a thing, mine wins. */
export function redone(parent: Toolset, mine: Toolset, live: Toolset, nameOf: NameOf): Toolset {
  const merged = <Item>(of: (toolset: Toolset) => Item[], key: (item: Item) => string): Item[] => {
    const keyed = (toolset: Toolset): Map<string, Item> =>
      new Map(of(toolset).map((item) => [key(item), item]));
    const [before, after, result] = [keyed(parent), keyed(mine), keyed(live)];
    for (const name of before.keys()) if (!after.has(name)) result.delete(name);
    for (const [name, item] of after)
      if (canonical([item]) !== canonical([before.get(name)])) result.set(name, item);
    return [...result.values()];
  };
  return {
    callers: merged(({ callers }) => callers, String),
    scopes: merged(({ scopes }) => scopes, String),
    instructions: (mine.instructions === parent.instructions ? live : mine).instructions,
    tools: merged<Entry>(
      ({ tools }) => tools,
      ({ use }) => nameOf(use),
    ),
  };
}
