import type * as v from "valibot";
import { jsonType } from "./json-schema.ts";

// Each text follows "must", and $ stands for what the schema requires. None quotes the value, which
// may be a system value or upstream data.

const ACTIONS: Record<string, string> = {
  base64: "be Base64 text",
  bic: "be a bank's BIC",
  credit_card: "be a credit card number",
  cuid2: "be a Cuid2",
  decimal: "be a decimal number, such as 12.50",
  digits: "hold only the digits 0 to 9",
  domain: "be a domain name",
  email: "be an email address",
  emoji: "hold only emoji",
  empty: "be empty",
  ends_with: "end with $",
  excludes: "not include $",
  finite: "be a finite number",
  gt_value: "be more than $",
  hash: "be a hash in hexadecimal, of the right length",
  hex_color: "be a colour such as #1a2b3c",
  hexadecimal: "be hexadecimal",
  imei: "be an IMEI",
  includes: "include $",
  integer: "be a whole number",
  ip: "be an IP address",
  ipv4: "be an IPv4 address",
  ipv6: "be an IPv6 address",
  isbn: "be an ISBN",
  iso_date: "be a date such as 2026-01-31",
  iso_date_time: "be a date and time such as 2026-01-31T09:30",
  iso_date_time_second: "be a date and time such as 2026-01-31T09:30:00",
  iso_time: "be a time such as 09:30",
  iso_time_second: "be a time such as 09:30:00",
  iso_timestamp: "be a timestamp such as 2026-01-31T09:30:00Z",
  iso_week: "be a week such as 2026-W05",
  isrc: "be an ISRC",
  jws_compact: "be a compact JWS",
  ksuid: "be a KSUID",
  lt_value: "be less than $",
  mac: "be a MAC address",
  mac48: "be a 48-bit MAC address",
  mac64: "be a 64-bit MAC address",
  max_value: "be at most $",
  mime_type: "have one of the media types $",
  min_value: "be at least $",
  multiple_of: "be a multiple of $",
  nanoid: "be a Nano ID",
  non_empty: "not be empty",
  non_trimmed: "start or end with white space",
  not_value: "not be $",
  not_values: "be none of $",
  octal: "be octal",
  parse_boolean: "read as true or false",
  parse_json: "be JSON text",
  regex: "match $",
  rfc_email: "be an email address",
  safe_integer: "be a whole number below 2^53",
  slug: "be a slug, such as my-first-post",
  starts_with: "start with $",
  to_bigint: "read as a whole number",
  to_date: "read as a date",
  to_number: "read as a number",
  trimmed: "not start or end with white space",
  ulid: "be a ULID",
  url: "be a full URL",
  uuid: "be a UUID",
  value: "be $",
  values: "be one of $",
};

const COUNTED = /^(min_|max_|not_)?(length|size|bytes|entries|words|graphemes|code_points)$/;
const BOUNDS: Record<string, string> = {
  min_: "have at least",
  max_: "have at most",
  not_: "not have exactly",
};

const KEYWORDS: Record<string, string> = {
  const: "be $",
  enum: "be one of $",
  minimum: ACTIONS.min_value!,
  maximum: ACTIONS.max_value!,
  exclusiveMinimum: ACTIONS.gt_value!,
  exclusiveMaximum: ACTIONS.lt_value!,
  multipleOf: ACTIONS.multiple_of!,
  minLength: "have at least $ characters",
  maxLength: "have at most $ characters",
  pattern: "match $",
  minItems: "have at least $ items",
  maxItems: "have at most $ items",
  uniqueItems: "not hold an item twice",
  contains: "hold an item that fits the schema $",
  minContains: "hold at least $ items of the kind that it asks for",
  maxContains: "hold at most $ items of the kind that it limits",
  minProperties: "have at least $ fields",
  maxProperties: "have at most $ fields",
  propertyNames: "have field names that fit the schema $",
  dependentRequired: "have the fields that go together: $",
  dependencies: "have the fields that go together: $",
  not: "not fit the schema $",
  oneOf: "match exactly one of its forms",
};

const OTHERWISE = "pass a further check. See its description";

function must(text: string, required: unknown): string {
  const plain = required instanceof RegExp || typeof required === "bigint";
  const shown = (): string =>
    plain
      ? String(required)
      : (JSON.stringify(required, (_, one) => (typeof one === "bigint" ? String(one) : one)) ?? "");
  const words = text.replace("$", () => shown().slice(0, 1000));
  return `must ${required === 1 ? words.replace(/(?<= 1 [a-z ]*)s\b/, "") : words}`;
}

/** What a valibot issue means, for a schema or an action that has no message of its own. */
export function issueMessage(issue: v.BaseIssue<unknown>): string {
  const { kind, type, expected, input, requirement } = issue;
  if (kind !== "schema") {
    const [, bound = "", measure] = COUNTED.exec(type) ?? [];
    if (!measure) return must(ACTIONS[type] ?? OTHERWISE, requirement);
    const unit = unitOf(measure, input);
    return must(`${BOUNDS[bound] ?? "have exactly"} $ ${unit}`, requirement);
  }
  if (input === undefined) return "required";
  if (expected === "never") return "not allowed here";
  if (type === "custom") return must(OTHERWISE, undefined);
  // A list of allowed values says enough.
  if (/^\(?["\d]/.test(expected ?? "")) return `must be ${expected}`;
  if (input instanceof Date && expected === "Date") return "must be a valid date";
  if (expected?.startsWith("!")) return `must not be ${kindOf(input)}`;
  return `must be ${expected ?? type}, not ${kindOf(input)}`;
}

function unitOf(measure: string, input: unknown): string {
  if (measure === "length") return typeof input === "string" ? "characters" : "items";
  if (measure === "size") return input instanceof Blob ? "bytes" : "items";
  if (measure === "entries") return "fields";
  return measure === "bytes" || measure === "words" ? measure : "characters";
}

function kindOf(value: unknown): string {
  return Number.isNaN(value) ? "NaN" : value instanceof Date ? "Date" : jsonType(value);
}

/** What it means to fail a JSON Schema keyword that has the value `required`. */
export function keywordMessage(keyword: string, required: unknown): string {
  if (keyword === "type") return `must be ${[required].flat().join(" or ")}`;
  return must(KEYWORDS[keyword] ?? "fit the schema $", required);
}
