import * as v from "valibot";
import { isRecord } from "../schema/json-schema.ts";

/**
 * A pack's scalars are all text, and take their type from what they are compared with. So YAML's
 * guesses (`no`, `007`, dates) never change a value.
 */
export type Literal = string | Literal[] | { [key: string]: Literal };

export const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export const Scalar = v.pipe(
  v.union(
    [v.string(), v.number(), v.boolean(), v.null()],
    "must be plain text. Put it in quotes if it starts with [ or { or holds a colon.",
  ),
  v.transform(String),
);
export const Words = v.pipe(
  Scalar,
  v.regex(/\S/, "is empty. Put a value that starts with # in quotes."),
);

/** valibot would take a list for a mapping. */
export function mapping<Value extends v.GenericSchema>(
  value: Value,
): v.GenericSchema<unknown, Record<string, v.InferOutput<Value>>> {
  const lines = v.custom<Record<string, unknown>>(
    isRecord,
    'must be indented "name: value" lines.',
  );
  return v.pipe(lines, v.record(v.string(), value));
}

/** An object whose messages list the keys that it takes. */
export function section<Entries extends v.ObjectEntries>(
  entries: Entries,
): v.StrictObjectSchema<Entries, v.ErrorMessage<v.StrictObjectIssue>> {
  const keys = Object.keys(entries).join(", ");
  return v.strictObject(entries, ({ expected }) => {
    if (expected === "never") return `is not known here. Use: ${keys}.`;
    return expected === "Object"
      ? `must be "name: value" lines, with: ${keys}.`
      : "is missing. Add it.";
  });
}

/** One item, or a list of them. */
export function some<Item>(item: v.GenericSchema<unknown, Item>): v.GenericSchema<unknown, Item[]> {
  const list = v.pipe(v.array(item), v.nonEmpty("is an empty list. Add an item."));
  const one = v.pipe(
    item,
    v.transform((value) => [value]),
  );
  return v.lazy((given) => (Array.isArray(given) ? list : one));
}

export const Literal: v.GenericSchema<unknown, Literal> = v.lazy((given) => {
  if (Array.isArray(given)) return v.array(Literal);
  return isRecord(given) ? mapping(Literal) : Scalar;
});

const Bound = v.pipe(
  Scalar,
  v.regex(DECIMAL, "must be a number, such as 1200.5."),
  v.transform(Number),
);

const Tests = v.pipe(
  section({
    exact: v.optional(Literal),
    one_of: v.optional(some(Literal)),
    set: v.optional(v.array(Literal, "must be a list, such as [a, b].")),
    min: v.optional(Bound),
    max: v.optional(Bound),
    contains: v.optional(some(Words)),
    judge: v.optional(Words),
    or_absent: v.optional(v.pipe(Scalar, v.value("true", "takes only true."))),
    absent: v.optional(v.pipe(Scalar, v.value("true", "takes only true."))),
  }),
  v.check(
    (rule) => Object.keys(rule).some((key) => key !== "or_absent"),
    "tests nothing. Give it a value.",
  ),
  v.check(({ min = -Infinity, max = Infinity }) => min <= max, "has min above max. Swap them."),
  v.check(
    (rule) => !rule.absent || Object.keys(rule).length === 1,
    "cannot be absent and have a value. Use or_absent.",
  ),
);

/** How one value is judged. All of its tests must hold. */
export type Rule = v.InferOutput<typeof Tests>;

const Exact = v.pipe(
  Literal,
  v.check(
    (value) => value !== "",
    'is empty. Put a value that starts with # in quotes; for empty text write { exact: "" }.',
  ),
  v.transform((exact): Rule => ({ exact })),
);

export const Rule: v.GenericSchema<unknown, Rule> = v.lazy((given) =>
  isRecord(given) ? Tests : Exact,
);
