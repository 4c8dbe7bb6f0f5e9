import { isRecord } from "../../../shared/tooling.ts";
import type { JsonSchema } from "../../../shared/tooling.ts";
import { snake } from "../text.ts";
import { inferSchema } from "./infer-schema.ts";

// The next answer may give one of these a leading zero or a letter.
const CODE = /(^|_)(id|zip|postal|postcode|code|phone|number|no|version|key|sku|isbn|name|title)$/;
const QUANTITY = /^-?(0|[1-9]\d{0,14})(\.\d+)?(e[+-]?\d{1,2})?$/i;
// A sample may hold only one of these.
const ITEM = /^(item|entry|row|record|member|contents|category)$/i;

/** The type of a column or an element, of which CSV and XML give only the text. */
export function cellSchema(name: string, texts: string[]): JsonSchema {
  const filled = texts.map((text) => text.trim()).filter(Boolean);
  const all = (pattern: RegExp): boolean =>
    filled.length > 0 && filled.every((one) => pattern.test(one));
  if (all(/^(true|false)$/i)) return { type: "boolean" };
  if (all(QUANTITY) && !CODE.test(snake(name))) return { type: "number" };
  return filled.length > 0 ? (inferSchema(filled).items as JsonSchema) : { type: "string" };
}

/** The schema of all the XML elements with one name at one place. */
export function elementSchema(name: string, elements: unknown[]): JsonSchema {
  if (!elements.some(isRecord)) return cellSchema(name, elements as string[]);
  const members = elements.flatMap((one) =>
    Object.entries(isRecord(one) ? one : one ? { "#text": one } : {}),
  );
  const properties = [...Map.groupBy(members, ([key]) => key)].map(([key, same]) => {
    const values = same.map(([, value]) => value);
    const schema = elementSchema(key, values.flat());
    const plural = snake(name)
      .replace(/ies$/, "ys")
      .replace(/_list$/, "s");
    const isList =
      values.some(Array.isArray) ||
      ITEM.test(key) ||
      plural.replace(/e?s$/, "s") === `${snake(key).replace(/e$/, "")}s`;
    return [key, isList ? { type: "array", items: schema } : schema];
  });
  return { type: "object", properties: Object.fromEntries(properties) };
}
