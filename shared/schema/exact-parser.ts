import { toJsonSchema } from "@valibot/to-json-schema";
import type * as v from "valibot";
import { holdsRounded, mayRound } from "../util/json.ts";
import type { JsonSchema } from "./json-schema.ts";
import { keepDigits } from "./keep-digits.ts";
import { schemaParts } from "./schema-parts.ts";
import { check } from "./shape.ts";
import type { Checked } from "./shape.ts";

const TAKES_EITHER = new Set(["union", "unknown", "any", "loose_object", "loose_tuple"]);

/** Checks a body so that no number in the result has lost digits, and parses twice only on a hit. */
export function exactParser(schema: v.GenericSchema): (body: unknown, text: string) => Checked {
  // Otherwise a valid result shows a rounded integer, and has no room for a decimal's digits.
  const scans = schemaParts(schema).some(
    (part) => part.kind === "transformation" || "fallback" in part || TAKES_EITHER.has(part.type),
  );
  const empty = schema.type === "array" ? [] : "entries" in schema ? {} : undefined;
  let json: JsonSchema | undefined;
  return (body, text) => {
    const first = check(schema, body === undefined ? empty : body);
    if (!(scans || first.problems || holdsRounded(first.value)) || !mayRound(text)) return first;
    json ??= toJsonSchema(schema, { typeMode: "input", errorMode: "ignore" }) as JsonSchema;
    const exact = check(schema, keepDigits(body, text, json));
    if (!exact.problems || first.problems) return exact;
    const message =
      "a number with more digits than a double holds arrives as a string of them, so accept a string here";
    return { problems: exact.problems.map(({ path }) => ({ path, message })) };
  };
}
