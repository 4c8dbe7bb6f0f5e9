import { isList, joinPath, splitPath } from "../../schema/field-path.ts";
import { isRecord } from "../../schema/json-schema.ts";
import type { JsonSchema } from "../../schema/json-schema.ts";
import { branches } from "../../schema/walk.ts";
import { covers, fieldTree, plainPath } from "../fields/field-paths.ts";
import type { FieldTree } from "../fields/field-paths.ts";
import { noSuchField } from "../fields/fields-argument.ts";
import { mapForms, mapObjects } from "../fields/map-forms.ts";
import { tellsOfPages } from "../fields/on-request.ts";
import type { NarrowSpec, Refuse } from "./spec.ts";

/** The members of a reshaped object: each is a constant, or the value at a path in the old one. */
export interface Layout extends Map<string, Member> {
  /** The old object's fields. Any other member is one that its schema leaves open, and stays. */
  declared: FieldTree;
}

interface Member {
  from?: string[];
  value?: unknown;
  /** For the objects in it. Without one, they stay as they are. */
  layout?: Layout;
  /** Its fields in the base, and its path there. */
  holds: FieldTree;
  source?: string;
}

/** Where `rename` and `constants` put each of `fields`. An object that loses all its members goes. */
export function layoutOf(fields: string[], spec: NarrowSpec, refuse: Refuse): Layout {
  const place = (target: string): { parent: string; name: string } => {
    const names = splitPath(target);
    const name = names.pop() ?? refuse("a path in `rename` or `constants` is empty.");
    return { parent: joinPath(names), name };
  };
  const moves = Object.entries(spec.rename ?? {}).map(([given, target]) => {
    const [source, { parent, name }] = [plainPath(given), place(target)];
    if (!fields.some((field) => covers(source, field)))
      refuse(
        `in \`rename\`, ${noSuchField(given, fields)} It must be in \`pick\`, if that is set.`,
      );
    if (parent && (parent === source || !covers(parent, source)))
      refuse(`"${given}" cannot move to "${target}": "${parent}" is not an object that holds it.`);
    if (tellsOfPages(source) && !tellsOfPages(target))
      refuse(`"${given}" tells where a list goes on, so it must keep a name that says so.`);
    return { source, parent, name };
  });
  const constants = Object.entries(spec.constants ?? {}).map(([target, value]) => {
    const { parent, name } = place(target);
    if (parent && !fields.some((field) => field !== parent && covers(parent, field)))
      refuse(`the constant "${target}" has no place: "${parent}" is no object in the output.`);
    return { parent, name, value };
  });

  const lay = (tree: FieldTree, path: string[]): Layout => {
    const here = joinPath(path);
    const layout: Layout = Object.assign(new Map(), { declared: tree });
    const add = (name: string, member: Member): void => {
      if (layout.has(name)) refuse(`two fields are named "${joinPath([...path, name])}".`);
      if (member.layout?.size !== 0) layout.set(name, member);
    };
    const moved = (from: string[]): Member => {
      const source = joinPath([...path, ...from]);
      const holds = from.reduce((node, name) => node.get(name)!, tree);
      const changes =
        moves.some((move) => move.source !== source && covers(source, move.source)) ||
        constants.some(({ parent }) => covers(source, parent));
      return { from, source, holds, layout: changes ? lay(holds, splitPath(source)) : undefined };
    };
    for (const name of tree.keys()) {
      const own = joinPath([...path, name]);
      if (!moves.some(({ source }) => source === own)) add(name, moved([name]));
      for (const move of moves.filter(
        ({ parent, source }) => parent === here && covers(own, source),
      ))
        add(move.name, moved(splitPath(move.source).slice(path.length)));
    }
    for (const { name, value } of constants.filter(({ parent }) => parent === here))
      add(name, { value, holds: new Map() });
    return layout;
  };
  return lay(fieldTree(fields), []);
}

/** The path of each innermost field after the reshaping, with the one that it had before. */
export function placedFields(layout: Layout): [path: string, was?: string][] {
  const endings = (tree: FieldTree): string[] =>
    tree.size === 0
      ? [""]
      : [...tree].flatMap(([name, inner]) =>
          endings(inner).map((rest) => `.${joinPath([name])}${rest}`),
        );
  return [...layout].flatMap(([key, { layout: inner, holds, source }]): [string, string?][] => {
    const name = joinPath([key]);
    return inner
      ? placedFields(inner).map(([path, was]) => [`${name}.${path}`, was])
      : endings(holds).map((rest) => [name + rest, source && source + rest]);
  });
}

/** A path through a list gives a list, of the items that have the field. */
function read(value: unknown, path: string[]): unknown {
  const [name, ...rest] = path;
  if (name === undefined) return value;
  if (Array.isArray(value))
    return value.map((item) => read(item, path)).filter((item) => item !== undefined);
  return isRecord(value) && Object.hasOwn(value, name) ? read(value[name], rest) : undefined;
}

export function reshape(data: unknown, layout: Layout | undefined): unknown {
  if (!layout) return data;
  return mapObjects(data, (object) =>
    Object.fromEntries([
      ...[...layout]
        .map(([name, one]) => [
          name,
          one.from ? reshape(read(object, one.from), one.layout) : one.value,
        ])
        .filter(([, value]) => value !== undefined),
      ...Object.entries(object).filter(([name]) => !layout.declared.has(name) && !layout.has(name)),
    ]),
  );
}

interface Found {
  /** None if no form has the path. */
  options: JsonSchema[];
  certain: boolean;
}

const union = (options: JsonSchema[]): JsonSchema =>
  options.length > 1 ? { anyOf: options } : (options[0] ?? {});

/** The schema of what `read` gives. */
function readSchema(schema: JsonSchema, path: string[], root: JsonSchema, lists = 0): Found {
  const [name, ...rest] = path;
  if (name === undefined) return { options: [schema], certain: true };
  const found = branches(schema, root).map((form): Found => {
    const { type, properties = {}, required = [], items } = form;
    const isOneType = typeof type === "string";
    if (isList(form)) {
      const known = isRecord(items) && !form.prefixItems && lists < 4;
      const each = known && { items: union(readSchema(items, path, root, lists + 1).options) };
      return { options: [{ type: "array", ...each }], certain: isOneType };
    }
    if (!Object.hasOwn(properties, name)) return { options: [], certain: false };
    const { options, certain } = readSchema(properties[name]!, rest, root);
    return { options, certain: certain && isOneType && required.includes(name) };
  });
  return {
    options: found.flatMap(({ options }) => options),
    certain: found.every(({ certain }) => certain),
  };
}

/** The schema of what `reshape` makes from data that matches `schema`. */
export function reshapeSchema(schema: JsonSchema, layout: Layout, root = schema): JsonSchema {
  return mapForms(schema, root, (form) => {
    const members = [...layout].flatMap(([name, { from, value, layout: inner }]) => {
      const { options, certain } = from
        ? readSchema({ ...form, type: "object", items: undefined }, from, root)
        : { options: [{ const: value }], certain: true };
      if (options.length === 0) return [];
      return {
        name,
        certain,
        json: inner ? reshapeSchema(union(options), inner, root) : union(options),
      };
    });
    return {
      properties: Object.fromEntries(members.map(({ name, json }) => [name, json])),
      required: members.filter(({ certain }) => certain).map(({ name }) => name),
    };
  });
}
