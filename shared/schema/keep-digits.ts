import { MaskError } from "../util/errors.ts";
import { isLongInteger, looksRounded, losesDigits, mayRound, parseExact } from "../util/json.ts";
import { admits, jsonType } from "./json-schema.ts";
import type { JsonSchema } from "./json-schema.ts";
import { branches, memberBranches } from "./walk.ts";

/** Says whether a number that lost digits is given as its `source`, where `options` apply to it. */
type AsText = (number: number, source: string, options: JsonSchema[]) => boolean;

const inResults: AsText = (number, source, options) =>
  isLongInteger(number, source) ||
  options.some(
    // C and PHP write any double with 17 digits, and such a one has lost nothing.
    (option) => admits(option, "string") && (option.type || number.toPrecision(17) !== source),
  );

// The client's own JSON parser may have rounded a long id. It stays a number, and is refused.
const inArguments: AsText = (number, source, options) =>
  !looksRounded(number) &&
  (isLongInteger(number, source) ||
    options.some((option) => option.type !== undefined && admits(option, "string")));

/**
 * Puts back, as strings, the digits that `parsed` lost when it was parsed from `text`: those of a
 * long integer, and those of a long decimal wherever `schema` takes a string. Changes `parsed`.
 */
export function keepDigits(parsed: unknown, text: string, schema: JsonSchema): unknown {
  if (!mayRound(text)) return parsed;
  return restore(parsed, parseExact(text, losesDigits), schema, inResults);
}

/** The same for the arguments in the text of a `tools/call` message. */
export function keepArgumentDigits(args: unknown, text: string, schema: JsonSchema): void {
  if (!mayRound(text)) return;
  try {
    const { params } = parseExact(text, losesDigits) as { params: { arguments?: unknown } };
    restore(args, params.arguments, schema, inArguments);
  } catch {
    throw new MaskError("input", {}, "The request is nested too deep.");
  }
}

function restore(parsed: unknown, exact: unknown, root: JsonSchema, asText: AsText): unknown {
  const visit = (value: unknown, source: unknown, options: JsonSchema[]): unknown => {
    if (typeof value === "number" && typeof source === "string")
      return asText(value, source, options) ? source : value;
    if (typeof value !== "object" || value === null) return value;
    const parents = options.filter((option) => admits(option, jsonType(value)));
    const members = value as Record<string | number, unknown>;
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      const other = (source as typeof members)[key];
      if (members[key] !== other)
        members[key] = visit(members[key], other, memberBranches(parents, key, root));
    }
    return value;
  };
  return visit(parsed, exact, branches(root, root));
}
