import { splitPath } from "../../schema/field-path.ts";
import { isRecord } from "../../schema/json-schema.ts";
import type { JsonSchema } from "../../schema/json-schema.ts";
import { branches } from "../../schema/walk.ts";
import { MaskError } from "../../util/errors.ts";

/** The fields to keep. A field with no members is kept whole. */
export interface Picks {
  /** The paths that end here or below, and must match something. */
  required: string[];
  whole: boolean;
  members: Map<string, Picks>;
}

export function pickTree(paths: readonly string[]): Picks {
  const root: Picks = { required: [], whole: false, members: new Map() };
  for (const path of paths) {
    let node = root;
    const required = path.endsWith("?") ? [] : [path];
    root.required.push(...required);
    for (const name of splitPath(path.replace(/\?$/, ""))) {
      const member: Picks = node.members.get(name) ?? {
        required: [],
        whole: false,
        members: new Map(),
      };
      node.members.set(name, member);
      member.required.push(...required);
      node = member;
    }
    node.whole = node !== root;
  }
  return root;
}

/** With `strict`, a path that matches nothing is an error: the upstream's shape has changed. */
export function pickData(data: unknown, picks: Picks, strict: boolean): unknown {
  const unmatched = new Set(picks.required);
  const visit = (value: unknown, node: Picks): unknown => {
    // An empty list or a null shows nothing of the shape, so it counts as a match.
    if (node.whole || value === null || (Array.isArray(value) && value.length === 0)) {
      for (const path of node.required) unmatched.delete(path);
      return value;
    }
    if (Array.isArray(value))
      return value.map((item) => visit(item, node)).filter((item) => item !== undefined);
    if (!isRecord(value)) return undefined;
    const kept = [...node.members].map(([name, member]) => [
      name,
      Object.hasOwn(value, name) ? visit(value[name], member) : undefined,
    ]);
    return Object.fromEntries(kept.filter(([, item]) => item !== undefined));
  };
  const picked = visit(data, picks);
  if (picked !== undefined && !(strict && unmatched.size > 0)) return picked;
  throw new MaskError("response", {
    detail: `The picked paths match nothing: ${[...unmatched].join(", ")}.`,
  });
}

/** The schema of what `pickData` makes from data that matches `schema`. */
export function pickSchema(schema: JsonSchema, picks: Picks, root = schema, lists = 0): JsonSchema {
  if (picks.whole) return schema;
  const options = branches(schema, root).flatMap((option): JsonSchema[] => {
    const types = [option.type ?? ["object", "array", "null"]].flat();
    return types.flatMap((type): JsonSchema[] => {
      if (type === "null") return [{ type }];
      if (type === "array") {
        const known = isRecord(option.items) && !option.prefixItems && lists < 4;
        return [
          { type, ...(known && { items: pickSchema(option.items!, picks, root, lists + 1) }) },
        ];
      }
      return type === "object" ? [pickObject(option, picks, root)] : [];
    });
  });
  const picked = options.length > 1 ? { anyOf: options } : (options[0] ?? {});
  return { ...picked, ...(schema.description && { description: schema.description }) };
}

function pickObject(
  { properties = {}, required = [] }: JsonSchema,
  picks: Picks,
  root: JsonSchema,
): JsonSchema {
  const members = [...picks.members].filter(([name]) => Object.hasOwn(properties, name));
  // A scalar where the pick wants an object is dropped, so only then is a member not certain.
  const certain = ([name, member]: [string, Picks]): boolean =>
    required.includes(name) &&
    (member.whole ||
      branches(properties[name]!, root).every(({ type }) =>
        [type].flat().every((one) => /^(object|array|null)$/.test(one ?? "")),
      ));
  return {
    type: "object",
    properties: Object.fromEntries(
      members.map(([name, member]) => [name, pickSchema(properties[name]!, member, root)]),
    ),
    required: members.filter(certain).map(([name]) => name),
  };
}
