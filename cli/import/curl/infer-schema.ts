import { isRecord } from "../../../shared/tooling.ts";
import type { JsonSchema } from "../../../shared/tooling.ts";
import { snake } from "../text.ts";
import { looksRandom } from "./values.ts";

const MAX_DEPTH = 30;
const MAX_FIELDS = 500;
const FORMATS = [
  ["date-time", /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)$/],
  ["uri", /^https?:\/\/\S+$/],
  ["date", /^\d{4}-\d\d-\d\d$/],
] as const;
// A price of 10 may be 10.5 in the next answer, so only the name says that a number is whole.
const WHOLE = /(^|_)(id|ids|count|number|page|pages|limit|offset|index|year|per_page|page_size)$/;
// These hold other names in each answer.
const LABELS = /(^|_)(metric|labels|tags|annotations|metadata|headers|env)$/;

type Records = Record<string, unknown>[];

/** Whether an object's keys are data, such as ids, dates or people, and not the names of fields. */
function isMap(records: Records, name: string): boolean {
  const entries = records.flatMap((record) => Object.entries(record));
  const keys = [...new Set(entries.map(([key]) => key))];
  const values = entries.map(([, value]) => value);
  if (keys.length > MAX_FIELDS) return true;
  if (LABELS.test(name) && values.every((value) => typeof value === "string")) return true;
  const isData = (key: string): boolean =>
    /.@.|\/|\d{4}|^\d+$|^\d+[.:-]\d/.test(key) || looksRandom(key);
  if (keys.length > 0 && keys.filter(isData).length * 2 >= keys.length) return true;
  if (!values.every(isRecord) || keys.length === 0) return false;
  const namesItself = entries.every(([key, value]) =>
    Object.entries(value as object).some(
      ([field, one]) => one === key && !/type|kind|object/i.test(field),
    ),
  );
  const shapes = new Set(values.map((value) => Object.keys(value).join()));
  return namesItself || (keys.length > 2 && shapes.size === 1);
}

function objectSchema(records: Records, name: string, depth: number, isFixed: boolean): JsonSchema {
  if (!isFixed && isMap(records, name)) {
    const values = records.flatMap((record) => Object.values(record));
    return { type: "object", additionalProperties: schemaOf(values, "", depth + 1) };
  }
  const fields = Map.groupBy(
    records.flatMap((record) => Object.entries(record)),
    ([key]) => key,
  );
  const properties = [...fields]
    .filter(([key]) => !/.@.|\d{7}/.test(key) && !looksRandom(key))
    .map(([key, same]) => [
      key,
      schemaOf(
        same.map(([, value]) => value),
        snake(key),
        depth + 1,
      ),
    ]);
  return { type: "object", properties: Object.fromEntries(properties) };
}

function schemaOf(values: unknown[], name: string, depth: number, isFixed = false): JsonSchema {
  if (depth > MAX_DEPTH) return {};
  const kindOf = (value: unknown): string => (Array.isArray(value) ? "array" : typeof value);
  const kinds = Map.groupBy(
    values.filter((value) => value !== null),
    kindOf,
  );
  const forms = [...kinds].map(([kind, same]): JsonSchema => {
    if (kind === "array")
      return { type: "array", items: schemaOf(same.flat(), name, depth + 1, isFixed) };
    if (kind === "object") return objectSchema(same as Records, name, depth, isFixed);
    if (kind === "number")
      return { type: WHOLE.test(name) && same.every(Number.isInteger) ? "integer" : "number" };
    const [format] =
      FORMATS.find(([, pattern]) => same.every((one) => pattern.test(one as string))) ?? [];
    return { type: kind, ...(format && { format }) } as JsonSchema;
  });
  return forms.length > 1 ? { anyOf: forms } : (forms[0] ?? {});
}

/**
 * The schema of data like this, with none of its values. With `isFixed`, the keys of the outermost
 * objects are known to be names, as those of a table's columns are.
 */
export function inferSchema(value: unknown, name = "", isFixed = false): JsonSchema {
  return schemaOf([value], snake(name), 0, isFixed);
}

/** The schema with a map for each object whose keys are all `values`, as in {"bitcoin": …} for ids=bitcoin. */
export function keyedBy(schema: JsonSchema, values: Set<string>): JsonSchema {
  if (isRecord(schema.items)) return { ...schema, items: keyedBy(schema.items, values) };
  const fields = Object.entries(schema.properties ?? {}).map(
    ([key, part]) => [key, keyedBy(part, values)] as const,
  );
  if (fields.length === 0) return schema;
  if (fields.every(([key]) => values.has(key.toLowerCase())))
    return { type: "object", additionalProperties: fields[0]![1] };
  return { ...schema, properties: Object.fromEntries(fields) };
}
