import * as v from "valibot";
import type { Arguments, Guard } from "../mask/types.ts";
import { schemasAt, splitPath, throughLists, valuesAt } from "../schema/field-path.ts";
import { admits } from "../schema/json-schema.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import { jsonShape } from "../schema/json-shape.ts";
import { compiles } from "../schema/patterns.ts";
import { repair } from "../schema/repair.ts";
import { check, problemText } from "../schema/shape.ts";
import { invalid } from "../util/errors.ts";
import { isInside, isOnOrigin } from "./places.ts";

const EMPTY = "must not be empty, or no value would pass";
const FromSystem = v.strictObject({ system: v.string() });
const Regex = v.pipe(v.string(), v.check(compiles, "must be a regular expression"));
const Folder = v.pipe(
  v.string(),
  v.check(
    (folder) => isInside(folder, folder),
    'must be a folder, written with / and without ".."',
  ),
);
// A path here would look like a limit, and be none.
const Origin = v.pipe(
  v.string(),
  v.check((url) => {
    const { origin, href } = URL.parse(url) ?? {};
    return href === `${origin}/`;
  }, "must be an origin, with no path"),
);

export const GuardRule = v.pipe(
  v.strictObject({
    /** A path stays inside this folder. */
    inside: v.optional(v.union([Folder, FromSystem])),
    /** A URL's origin is one of these. */
    origins: v.optional(v.pipe(v.array(v.union([Origin, FromSystem])), v.nonEmpty(EMPTY))),
    oneOf: v.optional(
      v.pipe(v.array(v.union([v.string(), v.number(), v.boolean()])), v.nonEmpty(EMPTY)),
    ),
    /** The whole value matches this regular expression. */
    pattern: v.optional(Regex),
    /** No part of the value matches this one, in any letter case. */
    without: v.optional(Regex),
    equals: v.optional(FromSystem),
    /** In place of the prompt that says what is allowed. */
    prompt: v.optional(v.string()),
  }),
  v.check(
    (rule) => Object.entries(rule).some(([key, test]) => key !== "prompt" && test),
    "must hold a rule",
  ),
);

export type GuardRule = v.InferInput<typeof GuardRule>;

type BuiltInGuard = Pick<Guard, "reads" | "misfit"> & { rule: GuardRule } & ((
    args: Arguments<unknown, object>,
  ) => string | undefined);

function scalarText(value: unknown): string | undefined {
  return /^(string|number|bigint|boolean)$/.test(typeof value) ? String(value) : undefined;
}

/** By their text, since a header or a rule may spell as text what the argument has as a number. */
function same(value: unknown, other: unknown): boolean {
  if (typeof value === "number" && /^-?\d{1,9}\.\d{1,6}$/.test(String(other)))
    return value === Number(other);
  return scalarText(value) !== undefined && scalarText(value) === scalarText(other);
}

/** The forms that a value at `path` may have, with lists spread as `valuesAt` does. */
function formsAt(root: JsonSchema, path: readonly string[]): JsonSchema[] {
  const notList = (form: JsonSchema): JsonSchema =>
    form.type && admits(form, "array")
      ? { ...form, type: [form.type].flat().filter((type) => type !== "array") }
      : form;
  return schemasAt(root, path)
    .flatMap(({ schema }) => throughLists(schema, root))
    .map(({ schema }) => notList(schema));
}

/** A built-in guard on one argument, or on each of its items. `shownAs` is its name in prompts. */
export function guard(argument: string, rule: GuardRule, shownAs = argument): BuiltInGuard {
  const { problems } = check(GuardRule, rule);
  if (problems) invalid(`The guard on ${argument}`, problems.map(problemText).join("; "));
  const { inside, origins, oneOf, equals } = rule;
  const pattern = rule.pattern && RegExp(`^(?:${rule.pattern})$`, "u");
  const without = rule.without && RegExp(rule.without, "iu");
  const path = splitPath(argument);

  const refusal = (value: unknown, system: Record<string, unknown>): string | undefined => {
    // An absent value would leave the choice to the upstream.
    if (equals && !same(value, system[equals.system])) {
      return "be the one that this caller is acting for";
    }
    if (value === undefined || value === null) return undefined;
    const text = scalarText(value);
    const operand = (given: string | { system: string }): string => {
      const found = typeof given === "string" ? given : system[given.system];
      return typeof found === "string" ? found : "";
    };
    if (inside && (text === undefined || !isInside(text, operand(inside)))) {
      return `be a path inside "${operand(inside)}", written with / and without ".."`;
    }
    if (
      origins &&
      !origins.some((origin) => text !== undefined && isOnOrigin(text, operand(origin)))
    ) {
      return `be a full URL on ${origins.map((origin) => URL.parse(operand(origin))?.origin).join(" or ")}`;
    }
    if (oneOf && !oneOf.some((one) => same(value, one)))
      return `be one of ${JSON.stringify(oneOf)}`;
    if (pattern && (text === undefined || !pattern.test(text))) return `match ${rule.pattern}`;
    if (without && (text === undefined || without.test(text))) return `not contain ${rule.without}`;
    return undefined;
  };

  const run = ({ input, system }: Arguments<unknown, object>): string | undefined => {
    for (const value of valuesAt(input, path)) {
      const must = refusal(value, system as Record<string, unknown>);
      if (must) return rule.prompt || `${shownAs} must ${must}.`;
    }
    return undefined;
  };
  const system = [inside, equals, ...(origins ?? [])].flatMap((one) =>
    typeof one === "object" ? one.system : [],
  );
  const misfit = (input: JsonSchema): string | undefined => {
    const forms = formsAt(input, path);
    // A path that the input lacks has an error of its own.
    if (forms.length === 0) return undefined;
    const owner = `the guard on "${argument}"`;
    if (!forms.some((form) => ["string", "number", "boolean"].some((type) => admits(form, type))))
      return `${owner} reads text or numbers, and that argument is neither. Name one of its members.`;
    const schema = { $defs: input.$defs ?? {}, anyOf: forms };
    const shape = jsonShape(schema);
    const stray = oneOf?.find((one) => shape.check(repair(one, schema).value).problems);
    if (stray !== undefined)
      return `${JSON.stringify(stray)} in \`oneOf\` of ${owner} is no value of that argument.`;
    const listed = system.length === 0 && forms.every((form) => form.enum);
    if (listed && forms.flatMap((form) => form.enum).every((value) => refusal(value, {})))
      return `no value of the argument passes ${owner}.`;
    return undefined;
  };
  return Object.assign(run, { rule, reads: { argument, system }, misfit });
}
