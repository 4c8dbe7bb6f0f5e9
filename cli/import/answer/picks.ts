import { joinPath, splitPath } from "../../../shared/tooling.ts";
import { Refusal } from "../openapi.ts";
import { snake, some } from "../text.ts";
import { leavesOf } from "./leaves.ts";
import type { Leaf } from "./leaves.ts";
import type { Value } from "./value.ts";
import { recordView } from "./views.ts";

/** The names and values on the way to a picked field. A dot in a name may be left unescaped. */
function follow(root: Value, pick: string): { path: string[]; chain: Value[] } {
  const path: string[] = [];
  const chain: Value[] = [];
  for (let rest = splitPath(pick); rest.length > 0;) {
    const members = (chain.at(-1) ?? root).members();
    const owner = path.join(".") || "the response";
    if (members.size === 0) throw new Refusal(`--pick: ${owner} has no described fields.`);
    const starts = rest.map((_, last) => rest.slice(0, last + 1).join("."));
    const name = [starts.at(-1)!, ...starts].find((one) => members.has(one));
    if (name === undefined) {
      const names = some([...members.keys()], 80);
      throw new Refusal(`--pick: ${owner} has no field "${joinPath(rest)}". It has: ${names}.`);
    }
    path.push(name);
    chain.push(members.get(name)!);
    rest = rest.slice(starts.indexOf(name) + 1);
  }
  if (path.length === 0) throw new Refusal(`--pick: "${pick}" names no field.`);
  return { path, chain };
}

/** The fields that --pick names. An object stands for those that it would show by default. */
export function pickedLeaves(root: Value, picks: string[], topic: string[]): Leaf[] {
  return picks.flatMap((pick): Leaf[] => {
    const { path, chain } = follow(root, pick);
    const value = chain.at(-1)!;
    if (value.type !== "object") {
      const parent = { path: path.slice(0, -1), chain: chain.slice(0, -1) };
      const group = { ...parent, value: chain.at(-2) ?? root, level: 0, ids: [] };
      return [{ path, name: snake(path.at(-1)!), value, group }];
    }
    const inside = recordView(leavesOf(value, [...topic, ...path]).all).shown;
    if (inside.length === 0) throw new Refusal(`--pick: name the fields of ${pick}.`);
    return inside.map(({ group, ...leaf }) => ({
      ...leaf,
      path: [...path, ...leaf.path],
      group: { ...group, path: [...path, ...group.path], chain: [...chain, ...group.chain] },
    }));
  });
}
