import { covers, plainPath } from "../../../shared/compose/fields/field-paths.ts";
import { editTree } from "../../../shared/compose/narrow/edits.ts";
import type { Edit } from "../../../shared/compose/narrow/edits.ts";
import { isFilled, isHidden } from "../../../shared/compose/narrow/spec.ts";
import type { ArgumentSpec, NarrowSpec } from "../../../shared/compose/narrow/spec.ts";
import { splitPath } from "../../../shared/schema/field-path.ts";
import { isRecord } from "../../../shared/schema/json-schema.ts";
import { changed, unlessEmpty } from "./slot.ts";

/** A spec may spell one path in several ways, and keeps its own. */
export const keyOf = ({ arguments: given = {} }: NarrowSpec, path: string): string =>
  Object.keys(given).find((key) => plainPath(key) === path) ?? path;

export const argumentAt = (spec: NarrowSpec, path: string): ArgumentSpec =>
  Object.entries(spec.arguments ?? {}).find(([key]) => plainPath(key) === path)?.[1] ?? {};

export const editsInside = (spec: NarrowSpec, path: string): [string, ArgumentSpec][] =>
  Object.entries(spec.arguments ?? {}).filter(
    ([key]) => plainPath(key) !== path && covers(path, plainPath(key)),
  );

export function isShown(spec: NarrowSpec, path: string): boolean {
  if (isHidden(argumentAt(spec, path))) return false;
  if (!spec.only || splitPath(path).length > 1) return true;
  return [...spec.only, ...Object.keys(spec.arguments ?? {})].some((key) =>
    covers(path, plainPath(key)),
  );
}

function withEntries(spec: NarrowSpec, entries: [string, ArgumentSpec | undefined][]): NarrowSpec {
  const all = changed(spec.arguments ?? {}, Object.fromEntries(entries));
  return changed(spec, { arguments: unlessEmpty(all) });
}

export function withArgument(spec: NarrowSpec, path: string, own: ArgumentSpec): NarrowSpec {
  // Under `only`, an entry shows its argument, even an empty one.
  const needed = spec.only && !spec.only.some((name) => covers(plainPath(name), path));
  return withEntries(spec, [[keyOf(spec, path), needed ? own : unlessEmpty(own)]]);
}

/** Takes an argument from the model. Without a fixed or system value, it is not sent. */
export function filled(
  spec: NarrowSpec,
  path: string,
  { fixed, system }: Pick<ArgumentSpec, "fixed" | "system">,
): NarrowSpec {
  const hide = isFilled({ fixed, system }) ? undefined : true;
  const own = changed(argumentAt(spec, path), { hide, fixed, system, default: undefined });
  const inside = editsInside(spec, path).map(([key]): [string, undefined] => [key, undefined]);
  return withArgument(withEntries(spec, inside), path, own);
}

/** Gives an argument back to the model, with what hiding it had taken from `loaded`. */
export function revealed(spec: NarrowSpec, path: string, loaded: NarrowSpec): NarrowSpec {
  const own = changed(argumentAt(spec, path), {
    hide: undefined,
    fixed: undefined,
    system: undefined,
    default: argumentAt(loaded, path).default,
  });
  return withArgument(withEntries(spec, editsInside(loaded, path)), path, own);
}

type Naming = (members: [string, Edit][], key: string) => [name?: string, edit?: Edit];

function renamed(value: unknown, edit: Edit | undefined, naming: Naming): unknown {
  if (Array.isArray(value)) return value.map((item) => renamed(item, edit, naming));
  if (!edit || !isRecord(value)) return value;
  const entries = Object.entries(value).flatMap(([key, inner]) => {
    const [name, own] = naming([...edit.members], key);
    return name === undefined ? [] : [[name, renamed(inner, own, naming)]];
  });
  return Object.fromEntries(entries);
}

function withExamples(spec: NarrowSpec, naming: Naming): NarrowSpec {
  const examples = renamed(spec.examples, editTree(spec.arguments ?? {}), naming);
  return changed(spec, { examples: examples as NarrowSpec["examples"] });
}

/** A draft holds its examples under the base's names, so that they follow each rename. */
export const examplesByBase = (spec: NarrowSpec): NarrowSpec =>
  withExamples(spec, (members, key) => {
    const shown = members.filter(([, edit]) => !isHidden(edit.spec));
    return shown.find(([name, edit]) => (edit.spec.name ?? name) === key) ?? [key];
  });

export const examplesByModel = (spec: NarrowSpec): NarrowSpec =>
  withExamples(spec, (members, key) => {
    const edit = members.find(([name]) => name === key)?.[1];
    return edit && isHidden(edit.spec) ? [] : [edit?.spec.name ?? key, edit];
  });
