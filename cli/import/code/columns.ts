import { joinPath } from "../../../shared/tooling.ts";
import type { Leaf } from "../answer/leaves.ts";
import { isSingle, isTime } from "../answer/value.ts";
import { isReference } from "../answer/views.ts";
import { forms } from "../forms.ts";
import type { Description } from "../openapi.ts";
import { inputPath } from "../request/field.ts";
import type { Field } from "../request/field.ts";
import { literal, literals, object, singular, snake } from "../text.ts";

const MAX_VALUES = 8;

export interface Column {
  name: string;
  type: string;
  leaf: Leaf;
  /** The parameter with which the API can do a filter on it. */
  filter?: Field;
}

/** A path cannot pass through a map. */
export const fitsColumn = ({ group }: Leaf): boolean =>
  group.chain.every(({ wrappers }) => !wrappers.includes("map"));

function typeOf({ name, value, group }: Leaf): string {
  const { type, wrappers, form } = value;
  if (type === "open" || (wrappers.length > 0 && String(wrappers) !== "list")) return "json";
  const list = [...group.chain, value].some((one) => one.wrappers.length > 0) ? "[]" : "";
  if (isTime(value)) return (form.format === "date" ? "date" : "timestamp") + list;
  // An id beyond 2^53 arrives as text.
  if (type === "integer" && form.format === "int64" && /(^|_)id$/.test(name))
    return `bigint${list}`;
  return (type === "string" ? "text" : type === "number" ? "real" : type) + list;
}

/** A column for each field. One that says which record a row refers to takes that record's name. */
export function columnsOf(leaves: Leaf[]): Column[] {
  const used = new Set<string>();
  return leaves.flatMap((leaf, at) => {
    const { path, group } = leaf;
    const type = typeOf(leaf);
    if (type === "json" && group.chain.some((one) => one.wrappers.length > 0)) return [];
    const stands = isReference(leaf) && group.label !== undefined;
    const own = path.length === 1 && /^[a-z]\w{0,50}$/i.test(path[0]!);
    let name = own ? path[0]! : snake(snake((stands ? group.path : path).join(" ")).slice(0, 50));
    if (!/^[a-z]/i.test(name) || name in Object.prototype) name = snake(`field ${name}`);
    // The row's own field of that name holds the same.
    if (used.has(name) && leaf.name === "id") return [];
    while (used.has(name)) name = `${name}_${at}`;
    used.add(name);
    return { name, type, leaf };
  });
}

/** Whether a parameter is the API's own filter on a column. Each row is still tested. */
export function filters(api: Description, field: Field, { name, type, leaf }: Column): boolean {
  if (field.required || field.place !== "query" || singular(field.name) !== singular(snake(name)))
    return false;
  const all = forms(api, field.schema);
  if (type === "timestamp") return all.some(({ properties }) => properties?.gte && properties.lte);
  const same = all.length === 1 && all[0]!.type === leaf.value.type;
  // A flag often means "include these too".
  return same && /^(text|integer|bigint)/.test(type) && (isSingle(leaf.value) || type === "text[]");
}

export function columnCode({ name, type, leaf, filter }: Column): string {
  const from = joinPath(leaf.path);
  const values = leaf.value.form.enum ?? [];
  const path = filter && inputPath(filter);
  const isRange = filter && type === "timestamp";
  const tests = isRange
    ? { gte: `${path}.gte`, lte: `${path}.lte` }
    : { [type.endsWith("[]") ? "contains" : "eq"]: path };
  const options = [
    ...literals({
      from: from === name ? undefined : from,
      description: values.length > 1 && values.length <= MAX_VALUES ? values.join(", ") : undefined,
    }),
    ["filter", filter && object(literals(tests))] as const,
    ["epoch", isRange && leaf.value.type !== "string" ? '"seconds"' : undefined] as const,
  ];
  if (options.every(([, code]) => code === undefined)) return literal(type);
  return object([["type", type === "text" ? undefined : literal(type)], ...options]);
}
