import type * as v from "valibot";
import { holdsRounded, mayRound, parseExact } from "../util/json.ts";
import { schemaParts } from "./schema-parts.ts";
import { check } from "./shape.ts";
import type { Checked } from "./shape.ts";

/** Checks a body so that no integer in the result is rounded, and parses twice only on a hit. */
export function exactParser(schema: v.GenericSchema): (body: unknown, text: string) => Checked {
  // A transform or a fallback could hide a rounded number from the check on the result.
  const hides = schemaParts(schema).some(
    (part) => part.kind === "transformation" || "fallback" in part,
  );
  const empty = schema.type === "array" ? [] : "entries" in schema ? {} : undefined;
  return (body, text) => {
    const first = check(schema, body === undefined ? empty : body);
    const doubtful =
      hides || first.problems ? mayRound(text) && holdsRounded(body) : holdsRounded(first.value);
    if (!doubtful) return first;
    const exact = check(schema, parseExact(text));
    if (!exact.problems || first.problems) return exact;
    const message =
      "an integer beyond 2^53 arrives as a string of its digits, so accept a string here";
    return { problems: exact.problems.map(({ path }) => ({ path, message })) };
  };
}
