import { isRecord, joinPath, splitPath } from "../../../shared/tooling.ts";
import type { JsonSchema } from "../../../shared/tooling.ts";
import { forms, isScalar, properties } from "../forms.ts";
import type { Form } from "../forms.ts";
import { unlessRefused } from "../openapi.ts";
import type { Description } from "../openapi.ts";
import { usable } from "../text.ts";

const MAX_WRAPPERS = 4;
const MAX_MEMBERS = 300;

/** A part of an answer, as its description has it. */
export interface Value {
  /** "open" where the description names no fields. */
  type: "string" | "integer" | "number" | "boolean" | "object" | "open";
  /** The lists and maps around it, outermost first. */
  wrappers: ("list" | "map")[];
  /** The first form of a scalar. */
  form: Form;
  /** A scalar has these too where it is an id that can be expanded, as in Stripe. */
  members(): Map<string, Value>;
}

const OPEN: Value = { type: "open", wrappers: [], form: {}, members: () => new Map() };

/** Whether a dotted path can name a field. */
export const hasPathName = (name: string): boolean =>
  usable(name) && !name.endsWith("\\") && splitPath(joinPath([name]))[0] === name;

/** Gives a field the name and the schema that it has in the answer's format. */
type Layout = (name: string, schema: JsonSchema) => [string, JsonSchema];

export function valueOf(
  api: Description,
  schema: unknown,
  layout?: Layout,
  wrappers: Value["wrappers"] = [],
): Value {
  const all = forms(api, schema);
  const scalars = all.filter(isScalar);
  const lists = all.filter((form) => form.type === "array");
  const fields = properties(all);
  const maps = all.flatMap((form) => [form.additionalProperties].filter(isRecord));
  const inside = (wrapper: "list" | "map", parts: unknown[]): Value =>
    wrappers.length < MAX_WRAPPERS
      ? valueOf(api, { anyOf: parts }, layout, [...wrappers, wrapper])
      : { ...OPEN, wrappers };
  if (lists.length > 0)
    return inside(
      "list",
      lists.map((list) => list.items ?? {}),
    );
  if (scalars.length === 0 && fields.size === 0)
    return maps.length > 0 ? inside("map", maps) : { ...OPEN, wrappers };

  const types = new Set(scalars.map((form) => form.type as Value["type"]));
  const mixed = types.has("string") || types.has("boolean") ? "string" : "number";
  const values = scalars.every((form) => form.enum) && scalars.flatMap((form) => form.enum!);
  let members: Map<string, Value> | undefined;
  return {
    type: types.size > 1 ? mixed : ([...types][0] ?? "object"),
    wrappers,
    form: { ...(scalars[0] ?? all[0]), enum: values && values.length > 0 ? values : undefined },
    members: () => (members ??= membersOf(api, fields, layout)),
  };
}

function membersOf(
  api: Description,
  fields: Map<string, JsonSchema>,
  layout?: Layout,
): Map<string, Value> {
  const named = [...fields]
    .slice(0, MAX_MEMBERS)
    .map((field) => layout?.(...field) ?? field)
    .filter(([name]) => hasPathName(name));
  return new Map(
    named.flatMap(([name, schema]): [string, Value][] => {
      const value = unlessRefused(() => valueOf(api, schema, layout));
      // Only JSON shows the shape of a value that no schema names.
      const open = value?.type === "open" || value?.wrappers.includes("map");
      return value && !(layout && open) ? [[name, value]] : [];
    }),
  );
}

export const isRows = ({ type, wrappers }: Value): boolean =>
  type === "object" && String(wrappers) === "list";

/** One value, with no list or map around it. */
export const isSingle = ({ type, wrappers }: Value): boolean =>
  wrappers.length === 0 && type !== "object" && type !== "open";

export const isTime = ({ form }: Value): boolean =>
  /^(date|date-time|unix-time)$/.test(String(form.format));

/** Whether an outsider could write a sentence there. */
export const holdsProse = (value: Value): boolean =>
  value.type === "open" ||
  value.wrappers.includes("map") ||
  (value.type === "string" && !value.form.enum && !isTime(value) && value.form.format !== "uuid");
