import { covers, plainPath } from "../compose/fields/field-paths.ts";
import type { RegistryContext } from "./context.ts";
import { fieldsIn } from "./fields.ts";
import { mapSides, merge, mergeOrder, same } from "./merge.ts";
import type { Merged, Sides } from "./merge.ts";
import { idOf, refsOf, Refused } from "./records.ts";
import type { Conflict, Entry, Spec, Toolset, Version } from "./records.ts";
import { findVersion, versionFinder } from "./versions.ts";

/** Nothing is saved. The editor settles `merged`, and sends it again as an edit of `head`. */
export function conflictRefusal(
  cause: string,
  { merged, conflicts }: Merged<Spec | Toolset>,
  head: string | number,
): Refused {
  const places = conflicts.map(({ path }) => path.join(".") || "all of it").join(", ");
  const message = `${cause}, and you both changed ${places}. Neither was overwritten.`;
  return new Refused(409, message, { conflicts, merged, head });
}

export async function mergeSpecs(
  context: RegistryContext,
  sides: Sides<Spec>,
): Promise<Merged<Spec>> {
  const [base, mine, theirs] = sides;
  if (mine.kind !== theirs.kind && !same(base, mine) && !same(base, theirs))
    return { merged: mine, conflicts: [{ path: [], base, mine, theirs }] };
  const picks = mapSides(sides, (side) => (side.kind === "narrow" ? side.spec.pick : undefined));
  if (mine.kind !== "narrow" || same(picks[0], picks[1]) || same(picks[0], picks[2]))
    return merge(sides);
  // No pick, or an object's name, stands for many fields, of which each side may drop another.
  const fields = fieldsIn((await findVersion(context, mine.base)).contract).map(({ path }) => path);
  const spelledOut = (pick: string): string[] => {
    const inside = fields.filter((path) => covers(plainPath(pick), path));
    return inside.length > 0 ? inside : [pick];
  };
  return merge(
    mapSides(sides, (side) => {
      if (side.kind !== "narrow" || fields.length === 0) return side;
      return {
        ...side,
        spec: { ...side.spec, pick: side.spec.pick?.flatMap(spelledOut) ?? fields },
      };
    }),
  );
}

/** Where each side moved a tool to another version of one spec: the one that has the changes of both. */
async function fuller(
  context: RegistryContext,
  { path, base, mine, theirs }: Conflict,
  find: (ref: string) => Version,
): Promise<string | undefined> {
  const refs = [base, mine, theirs] as Sides<string>;
  if (path.length !== 3 || path[0] !== "tools" || path[2] !== "use" || !base) return undefined;
  const specs = mapSides(refs, (ref) => find(ref).definition);
  if (new Set(refs.map(idOf)).size > 1 || specs.some(({ kind }) => kind === "deployed"))
    return undefined;
  const { merged, conflicts } = await mergeSpecs(context, specs as Sides<Spec>);
  if (conflicts.length > 0) return undefined;
  return refs.slice(1).find((ref) => same(find(ref).definition, merged));
}

/** Promote and Stop both drop a split, so by member they would add up to Promote. */
function endedApart([base, mine, theirs]: Sides<Entry | undefined>): boolean {
  if (!base?.split || !mine || !theirs || mine.split || theirs.split) return false;
  return mine.use !== theirs.use && [mine.use, theirs.use].includes(base.use);
}

/** Tools are matched by the name that the model sees, and a renamed one by the name that it had. */
export async function mergeToolsets(
  context: RegistryContext,
  sides: Sides<Toolset>,
): Promise<Merged<Toolset>> {
  const find = await versionFinder(context, sides.flatMap(refsOf));
  const nameOf = ({ use }: { use: string }): string => find(use).contract.tool.name;
  const twice = sides[1].tools.map(nameOf).find((name, at, all) => all.indexOf(name) !== at);
  if (twice) throw new Refused(422, `Two tools are named ${twice}.`);
  const before = new Map(sides[0].tools.map((entry) => [nameOf(entry), entry]));
  const keyed = mapSides(sides, (toolset) => {
    const gone = new Map(before);
    for (const entry of toolset.tools) gone.delete(nameOf(entry));
    const tools = toolset.tools.map((entry): [string, Entry] => {
      const name = nameOf(entry);
      const [old = name] = [...gone].find(([, { use }]) => idOf(use) === idOf(entry.use)) ?? [];
      return [!before.has(name) && gone.delete(old) ? old : name, entry];
    });
    return { ...toolset, tools: Object.fromEntries(tools) };
  });
  const order = mergeOrder(
    mapSides(keyed, ({ tools }) => Object.keys(tools)),
    ["tools"],
  );
  const { merged, conflicts } = merge(keyed);
  const entries = new Map(Object.entries(merged.tools));
  const open = [...order.conflicts];
  for (const conflict of conflicts) {
    const use = await fuller(context, conflict, find);
    const name = conflict.path[1]!;
    if (use) entries.set(name, { ...entries.get(name), use });
    else open.push(conflict);
  }
  for (const name of before.keys()) {
    const [base, mine, theirs] = mapSides(keyed, ({ tools }) => tools[name]);
    if (!endedApart([base, mine, theirs])) continue;
    entries.set(name, mine!);
    open.push({ path: ["tools", name], base, mine, theirs });
  }
  const tools = order.merged.flatMap((name) => entries.get(name) ?? []);
  // An editor looks a conflict's tool up by the name that it has now.
  const renamed = open.map((conflict) => {
    const [part, key = ""] = conflict.path;
    const entry = part === "tools" && (entries.get(key) ?? keyed[2].tools[key]);
    return entry ? { ...conflict, path: conflict.path.with(1, nameOf(entry)) } : conflict;
  });
  return { merged: { ...merged, tools }, conflicts: renamed };
}
