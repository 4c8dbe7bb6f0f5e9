import type { Conflict, Entry, Toolset } from "../../../shared/registry/records.ts";
import { theirWay } from "../their-way.ts";
import { idOf } from "../versions.ts";

/** A toolset while it is edited. */
export interface Form {
  /** The revision that the edit started from, so that the registry can merge it. */
  base: number;
  /** An unticked tool stays in the list, so that it can be ticked again. */
  tools: (Entry & { off?: boolean })[];
  callers: string;
  scopes: string;
  instructions: string;
  note: string;
  /** What someone else changed too, and the person has yet to settle. */
  conflicts: Conflict[];
}

export interface Merged {
  toolset: Toolset;
  base: number;
  conflicts?: Conflict[];
}

export function formOf({ toolset, base, conflicts = [] }: Merged, note = ""): Form {
  const { tools, callers, scopes, instructions = "" } = toolset;
  return {
    base,
    tools,
    callers: callers.join("\n"),
    scopes: scopes.join("\n"),
    instructions,
    note,
    conflicts,
  };
}

// The registry splits at commas, since it knows which callers have one in their name.
const lines = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export function toolsetOf({ tools, callers, scopes, instructions }: Form): Toolset {
  return {
    callers: lines(callers),
    scopes: lines(scopes),
    ...(instructions.trim() && { instructions }),
    tools: tools.flatMap(({ off, ...entry }) => (off ? [] : entry)),
  };
}

/** Adds a version, in place of `replaced` or of the tool with its name. A split keeps its other side. */
export function withTool(
  form: Form,
  use: string,
  nameOf: (ref: string) => string,
  replaced?: string,
): Form {
  const { tools } = form;
  const named = (ref: string): boolean => nameOf(ref) === nameOf(use);
  const at = tools.findIndex((one) => one.use === replaced || named(one.use));
  if (at < 0) return { ...form, tools: [...tools, { use }] };
  const { use: current, split } = tools[at]!;
  if (!split || !named(split.use) || split.use === use)
    return { ...form, tools: tools.with(at, { use }) };
  const entry =
    split.use === replaced ? { use: current, split: { ...split, use } } : { use, split };
  return { ...form, tools: tools.with(at, entry) };
}

/** Takes the part of `theirs` that a conflict is about: one tool, the tools' order, or a text. */
export function withTheirs(
  form: Form,
  conflict: Conflict,
  theirs: Form,
  nameOf: (ref: string) => string,
): Form {
  const [part, name] = conflict.path;
  if (part === "instructions")
    return { ...form, instructions: (theirWay(conflict) ?? "") as string };
  if (part === "callers" || part === "scopes") return { ...form, [part]: theirs[part] };
  const placeIn = ({ tools }: Form, tool: unknown): number =>
    tools.findIndex(({ use }) => nameOf(use) === tool);
  if (part === "tools" && name !== undefined) {
    const at = placeIn(form, name);
    const renamed = ({ use }: Entry): boolean =>
      at >= 0 && idOf(use) === idOf(form.tools[at]!.use) && placeIn(form, nameOf(use)) < 0;
    const entry = theirs.tools[placeIn(theirs, name)] ?? theirs.tools.find(renamed);
    return {
      ...form,
      tools: form.tools.toSpliced(at < 0 ? form.tools.length : at, 1, ...(entry ? [entry] : [])),
    };
  }
  const place = ({ use }: Entry): number => placeIn(theirs, nameOf(use));
  return { ...form, tools: form.tools.toSorted((a, b) => place(a) - place(b)) };
}
