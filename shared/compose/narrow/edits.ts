import { splitPath } from "../../schema/field-path.ts";
import { isRecord } from "../../schema/json-schema.ts";
import { isFilled, isHidden, mergeArguments } from "./spec.ts";
import type { ArgumentSpec } from "./spec.ts";

/** What a spec does to one argument and to those inside it, by the base's names. */
export interface Edit {
  path: string[];
  spec: ArgumentSpec;
  members: Map<string, Edit>;
  /** The base takes only a list here. Known once the schema has been edited. */
  list?: boolean;
  /** An object is made here for its members' defaults, if the model leaves it out. Known then too. */
  implied?: boolean;
  /** It repeats its parent's edits, one level down a recursive schema. */
  repeats?: boolean;
}

export function editTree(specs: Readonly<Record<string, ArgumentSpec>>): Edit {
  const root: Edit = { path: [], spec: {}, members: new Map() };
  for (const [path, spec] of Object.entries(specs)) {
    const edit = splitPath(path).reduce((parent, name) => {
      const member = parent.members.get(name) ?? {
        path: [...parent.path, name],
        spec: {},
        members: new Map(),
      };
      parent.members.set(name, member);
      return member;
    }, root);
    edit.spec = mergeArguments(edit.spec, spec);
  }
  return root;
}

/** The edits of an object's members, for the same members at `path`. */
export function repeated({ members }: Edit, path: string[], spec: ArgumentSpec = {}): Edit {
  const copies = [...members]
    .filter(([, member]) => !member.repeats)
    .map(([name, member]) => [name, repeated(member, [...path, name], member.spec)] as const);
  return { path, spec, members: new Map(copies), repeats: true };
}

/** Whether the base must get this argument even when the model leaves it out. */
export function forcesValue(edit: Edit): boolean {
  return isFilled(edit.spec) || (!edit.list && [...edit.members.values()].some(forcesValue));
}

/** Whether the spec requires this argument or one inside it. */
export function isRequired(edit: Edit): boolean {
  return edit.spec.required === true || (!edit.list && [...edit.members.values()].some(isRequired));
}

/** Turns the model's arguments into the base's: renamed back, defaulted and filled in. */
export function toBase(value: unknown, edit: Edit, system: Record<string, unknown>): unknown {
  if (edit.members.size === 0) return value;
  if (Array.isArray(value)) return value.map((item) => toBase(item, edit, system));
  if (!isRecord(value) && !forcesValue(edit) && !edit.implied) return value;
  const given = isRecord(value) ? value : {};
  const base = new Map(Object.entries(given));
  for (const [name, { spec }] of edit.members) {
    base.delete(name);
    if (spec.name) base.delete(spec.name);
  }
  for (const [name, member] of edit.members) {
    const { spec } = member;
    const shown = spec.name ?? name;
    const sent = isHidden(spec) || !Object.hasOwn(given, shown) ? spec.default : given[shown];
    const filled = spec.system === undefined ? spec.fixed : system[spec.system];
    const result = isFilled(spec) ? filled : toBase(sent, member, system);
    if (result !== undefined) base.set(name, result);
  }
  return Object.fromEntries(base);
}

/** Follows a path in the model's names, and gives it in the base's with the edit at its end. */
export function locate(root: Edit, shown: readonly unknown[]): { path: unknown[]; edit?: Edit } {
  let edit: Edit | undefined = root;
  const path = shown.map((step) => {
    if (typeof step === "number") return step;
    const members: Edit[] = [...(edit?.members.values() ?? [])];
    edit = members.find(
      (one) => !isHidden(one.spec) && (one.spec.name ?? one.path.at(-1)) === step,
    );
    return edit?.path.at(-1) ?? step;
  });
  return { path, edit };
}

/** Each edit, with its path in the model's names. */
export function allEdits(edit: Edit, shown: string[] = []): [edit: Edit, shown: string][] {
  return [...edit.members].flatMap(([name, member]): [Edit, string][] => {
    const path = [...shown, member.spec.name ?? name];
    return [[member, path.join(".")], ...allEdits(member, path)];
  });
}
