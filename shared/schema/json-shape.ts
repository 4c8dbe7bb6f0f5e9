import { Validator } from "@cfworker/json-schema";
import type { OutputUnit } from "@cfworker/json-schema";
import { everyMember } from "../util/json.ts";
import { withoutFormats } from "./compact.ts";
import { modern } from "./dialect.ts";
import { firstMisfit } from "./first-misfit.ts";
import { isSmall } from "./is-small.ts";
import type { JsonSchema } from "./json-schema.ts";
import { compiles, withoutPatterns } from "./patterns.ts";
import { partial } from "./shape.ts";
import type { Checked, Problem, Shape } from "./shape.ts";
import { mapSchemas, resolveRef } from "./walk.ts";
import { keywordMessage } from "./wording.ts";

// These only say that something inside them failed, which has an error of its own.
const CONTAINERS =
  /^(\$(r|dynamicR|recursiveR)ef|properties|(pattern|additional|unevaluated)Properties|(prefixI|additionalI|unevaluatedI|i)tems|dependentSchemas|allOf|anyOf|if)$/;
const MAX_ERRORS = 1000;

/** A shape from JSON Schema. Its validator needs no `eval`, and is made on first use. */
export function jsonShape(json: JsonSchema): Shape {
  let check: Shape["check"] | undefined;
  return { json, check: (value) => (check ??= checker(json))(value) };
}

function checker(json: JsonSchema): Shape["check"] {
  const schema = checkable(withoutPatterns(withoutFormats(json), compiles));
  const quick = new Validator(schema as object, "2020-12", true);
  let thorough: Validator | undefined;

  const checkLarge = (value: unknown): Checked => {
    const misfit = firstMisfit(value, schema);
    if (misfit) return { problems: partial([misfit]) };
    try {
      const { valid, errors } = quick.validate(value);
      return valid ? { value } : { problems: partial(problemsOf(errors, schema)) };
    } catch (error) {
      // The validator passes its errors as arguments, and so runs out of stack.
      if (!(error instanceof RangeError)) throw error;
      return { problems: [{ path: [], message: "holds too many wrong values to list" }] };
    }
  };

  return (given) => {
    // The validator throws on `undefined`, which code leaves in objects.
    const value: unknown = isJson(given) ? given : JSON.parse(JSON.stringify(given ?? null));
    if (!isSmall(value)) return checkLarge(value);
    if (quick.validate(value).valid) return { value };
    thorough ??= new Validator(checkable(schema) as object, "2020-12", false);
    return { problems: problemsOf(thorough.validate(value).errors, schema) };
  };
}

function isJson(value: unknown): boolean {
  if (typeof value !== "object")
    return typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
  if (value === null) return true;
  if (Array.isArray(value)) return value.findIndex((item) => !isJson(item)) < 0;
  return Object.getPrototypeOf(value) === Object.prototype && everyMember(value, isJson);
}

/** A copy, since the validator marks its schema. */
function checkable(schema: JsonSchema): JsonSchema {
  // A reference may point into a tuple's `items`, so those stay where they are.
  const mapped = mapSchemas(schema, checkable);
  return Array.isArray(mapped.items) ? mapped : modern(mapped);
}

function steps(pointer: string): string[] {
  return decodeURI(pointer)
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

function problemsOf(errors: OutputUnit[], root: JsonSchema): Problem[] {
  const found = new Map<string, Problem>();
  const leaves = errors.filter(({ keyword }) => !CONTAINERS.test(keyword)).slice(0, MAX_ERRORS);
  // The validator also counts a member that failed its own schema as an additional one.
  const real = leaves.filter(({ keyword }) => keyword !== "false");
  for (const error of real) {
    const problem = problemOf(error, root);
    const union = /^.*?\/(any|one)Of\//.exec(error.keywordLocation)?.[0];
    const key = JSON.stringify([problem.path, union ?? error.keywordLocation]);
    const earlier = found.get(key);
    if (!earlier) found.set(key, problem);
    else if (!earlier.message.includes(problem.message))
      earlier.message += `, or ${problem.message}`;
  }
  if (found.size > 0) return [...found.values()];
  return leaves.map((error) => ({ ...problemOf(error, root), message: "not allowed here" }));
}

/** Worded from the schema, since the validator's own text may quote the value. */
function problemOf(
  { keyword, keywordLocation, instanceLocation, error }: OutputUnit,
  root: JsonSchema,
): Problem {
  const path = steps(instanceLocation).map((step) => (/^\d+$/.test(step) ? Number(step) : step));
  if (keyword === "required") {
    return { path: [...path, /"(.*)"/s.exec(error)?.[1]], message: "required", missing: true };
  }
  const expected = steps(keywordLocation).reduce<JsonSchema | undefined>(
    (node, step) =>
      step === "$ref" && node?.$ref ? resolveRef(node.$ref, root) : (node?.[step] as JsonSchema),
    root,
  );
  return { path, message: keywordMessage(keyword, expected) };
}
