import { isRecord } from "../../../shared/tooling.ts";
import type { JsonSchema } from "../../../shared/tooling.ts";
import { kebab, snake, usable } from "../text.ts";
import type { Sample } from "./read-sample.ts";

const BY_FORMAT: Record<string, unknown> = {
  uri: "https://example.com/",
  date: "2030-01-31",
  "date-time": "2030-01-31T09:00:00Z",
  "unix-time": 1_896_080_400,
  binary: { name: "example.txt", text: "example" },
};
// A sample is the last page.
const ONWARD = /(^|_)(next|cursor|after|continuation)(_|$)/;
const STARTS: Record<string, string> = {
  "image/png": "\x89PNG\r\n",
  "image/jpeg": "\xFF\xD8\xFF",
  "image/gif": "GIF89a",
  "image/webp": "RIFF0000WEBP",
  "application/pdf": "%PDF-",
};

/** A value that fits an inferred schema. It is made from names alone, so it holds nothing real. */
export function madeUp(schema: JsonSchema, name = ""): unknown {
  const { type, properties, additionalProperties: rest, anyOf, format } = schema;
  if (anyOf) return madeUp(anyOf[0]!, name);
  if (type === "array") {
    const items = schema.items as JsonSchema;
    return (items.anyOf ?? (items.type ? [items] : [])).map((one) => madeUp(one, name));
  }
  if (isRecord(rest)) return { example: madeUp(rest, name) };
  if (type === "object") {
    const fields = Object.entries(properties ?? {}).filter(([key]) => usable(key));
    return Object.fromEntries(fields.map(([key, part]) => [key, madeUp(part, key)]));
  }
  if (type === "boolean") return false;
  if (type === undefined) return null;
  return (
    BY_FORMAT[format as string] ?? (type === "string" ? `example-${kebab(name) || "text"}` : 1)
  );
}

function lastPage(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const member = ([key, one]: [string, unknown]): [string, unknown] => [
    key,
    typeof one === "string" && ONWARD.test(snake(key)) ? null : lastPage(one),
  ];
  return Object.fromEntries(Object.entries(value).map(member));
}

function element(name: string, value: unknown): string {
  if (Array.isArray(value)) return value.map((one) => element(name, one)).join("");
  const inner = isRecord(value)
    ? Object.entries(value)
        .map((member) => element(...member))
        .join("")
    : String(value);
  return name === "#text" ? inner : `<${name}>${inner}</${name}>`;
}

/** An answer of the sample's shape: data for JSON, and else the text or bytes of the body. */
export function madeUpAnswer({ type, schema }: Sample): unknown {
  if (schema.format === "binary") return `${STARTS[type] ?? ""}example`;
  const data = madeUp(schema);
  if (type === "application/xml") return element((schema.xml as { name: string }).name, data);
  if (type !== "text/csv") return lastPage(data);
  const [row] = data as [object];
  const line = (cells: unknown[]): string =>
    cells.map((cell) => `"${String(cell).replaceAll('"', '""')}"`).join();
  return `${line(Object.keys(row))}\n${line(Object.values(row))}\n`;
}
