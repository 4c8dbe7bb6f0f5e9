import { toJsonSchema } from "@valibot/to-json-schema";
import type { ConversionConfig } from "@valibot/to-json-schema";
import * as v from "valibot";
import { invalid, MaskError } from "../util/errors.ts";
import type { ErrorKind } from "../util/errors.ts";
import { pathText } from "./field-path.ts";
import { isSmall } from "./is-small.ts";
import type { JsonSchema } from "./json-schema.ts";
import { findOpenShape, schemaParts } from "./schema-parts.ts";
import { branches } from "./walk.ts";
import { issueMessage } from "./wording.ts";

export interface Problem {
  path: readonly unknown[];
  message: string;
  /** The value is absent, not wrong. */
  missing?: boolean;
  /** The check stopped here, so there may be more. */
  partial?: boolean;
}

export type Checked<Value = unknown> =
  | { value: Value; problems?: undefined }
  | { value?: undefined; problems: Problem[] };

/** A schema as the pipeline needs it, whether it was written in valibot or in JSON Schema. */
export interface Shape {
  readonly json: JsonSchema;
  check(value: unknown): Checked;
}

const FIRST: v.Config<v.BaseIssue<unknown>> = { message: issueMessage, abortEarly: true };
const EVERY: v.Config<v.BaseIssue<unknown>> = { message: issueMessage };

export function check<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
): Checked<v.InferOutput<Schema>> {
  const result = v.safeParse(schema, value, FIRST);
  if (result.success) return { value: result.output };
  const all = isSmall(value) ? v.safeParse(schema, value, EVERY).issues : undefined;
  const problems = problemsOf(all ?? result.issues, []);
  return { problems: all ? problems : partial(problems) };
}

/** Marks the problems of a check that stopped early. */
export function partial(problems: Problem[]): Problem[] {
  return problems.map((problem) => ({ ...problem, partial: true }));
}

function problemsOf(issues: readonly v.BaseIssue<unknown>[], base: unknown[]): Problem[] {
  return issues.flatMap((issue) => {
    const path = [...base, ...(issue.path ?? []).map((step) => step.key)];
    // A union says only that no option fitted; the options that got further say why.
    const deeper = issue.issues?.filter((inner) => inner.path) ?? [];
    if (deeper.length > 0) return problemsOf(deeper, path);
    return { path, message: issue.message, missing: issue.input === undefined };
  });
}

export function problemText({ path, message }: Problem): string {
  return path.length > 0 ? `${pathText(path).slice(0, 200)}: ${message}` : message;
}

/** The checked value, where a mismatch is for the operator to read and not for the model. */
export function valueOrThrow<Value>(checked: Checked<Value>, kind: ErrorKind, what: string): Value {
  if (!checked.problems) return checked.value;
  const problems = checked.problems.slice(0, 5).map(problemText).join("; ");
  throw new MaskError(kind, { detail: `${what} does not match its schema: ${problems}` });
}

export function valibotShape(
  schema: v.GenericSchema,
  side: "input" | "output",
  owner: string,
): Shape {
  if (schema.async) invalid(owner, `\`${side}\` must not be async. Put async checks in a guard.`);
  const open = side === "output" && findOpenShape(schema);
  if (open) {
    invalid(
      owner,
      `\`output\` has an open shape (${open}). Name its fields, or wrap it in open().`,
    );
  }
  try {
    const { $schema: _, ...json } = toJsonSchema(schema, CONVERSIONS[side]) as JsonSchema;
    return { json, check: (value) => check(schema, value) };
  } catch (error) {
    const fix = "Use JSON types, and follow a transform in `output` with a schema.";
    return invalid(owner, `\`${side}\` has no JSON Schema. ${(error as Error).message} ${fix}`);
  }
}

const KEEPS_TYPE =
  /^(trim|to_(lower|upper|kebab|snake|camel|pascal)_case|to_m(in|ax)_value|normalize|brand|flavor|readonly|(sort|filter)_items)/;

/** Checks that JSON Schema cannot state are left to valibot. */
const overrideAction: ConversionConfig["overrideAction"] = (context) => {
  const { valibotAction: action, jsonSchema, errors } = context;
  if (!errors || (action.kind === "transformation" && !KEEPS_TYPE.test(action.type))) return null;
  if (action.type === "regex") {
    const { source, flags } = (action as v.RegexAction<string, undefined>).requirement;
    if (flags === "u") jsonSchema.pattern = source;
    else delete jsonSchema.pattern;
  }
  return jsonSchema;
};

/** No value fits two closed objects, so an intersection of objects is written as one. */
function joined(json: JsonSchema): JsonSchema {
  if (json.allOf?.some((part) => part.$ref)) return json;
  const forms = branches(json, {});
  if (!forms.every((form) => form.properties)) return json;
  const options = forms.map((form) => ({ ...form, required: [...new Set(form.required)] }));
  return options.length === 1 ? options[0]! : { anyOf: options };
}

const CONVERSIONS: Record<"input" | "output", ConversionConfig> = {
  input: {
    target: "draft-2020-12",
    typeMode: "input",
    overrideAction,
    overrideSchema: ({ valibotSchema, jsonSchema }) => {
      const json = jsonSchema as JsonSchema;
      if (valibotSchema.type === "intersect") return joined(json) as typeof jsonSchema;
      if (valibotSchema.type === "tuple") json.maxItems = json.minItems;
      if (!("entries" in valibotSchema)) return null;
      if (valibotSchema.type === "object") json.additionalProperties = false;
      for (const [key, entry] of Object.entries(valibotSchema.entries as v.ObjectEntries)) {
        // The converter stops at a transform, and would lose a description after it.
        const last = schemaParts(entry, ["pipe", "wrapped"]).findLast((part) => part.description);
        if (last) json.properties![key]!.description ??= last.description;
      }
      return null;
    },
  },
  output: {
    target: "draft-2020-12",
    typeMode: "output",
    overrideAction: (context) => {
      // Clients enforce formats, and by other rules than valibot's.
      delete context.jsonSchema.format;
      return overrideAction(context);
    },
  },
};
