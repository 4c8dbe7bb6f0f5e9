import { Validator } from "@cfworker/json-schema";
import type { OutputUnit } from "@cfworker/json-schema";
import { mapSchemas, withoutFormats } from "./compact.ts";
import { modern } from "./dialect.ts";
import { resolveRef } from "./json-schema.ts";
import type { JsonSchema } from "./json-schema.ts";
import type { Problem, Shape } from "./shape.ts";

// These only say that something inside them failed, which has an error of its own.
const CONTAINERS =
  /^(\$ref|properties|patternProperties|(prefixI|additionalI|i)tems|additionalProperties|allOf|anyOf|if)$/;

// Finding every problem takes time that doubles with each level of a recursive union, and stack
// for each problem. Past these, only the first is reported.
const THOROUGH = { depth: 16, characters: 50_000 };

function isDeeper(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((item) => isDeeper(item, depth - 1));
}

/** A shape from JSON Schema. Its validator needs no `eval`, and is made on first use. */
export function jsonShape(json: JsonSchema): Shape {
  let schema: JsonSchema | undefined;
  let validator: Validator | undefined;
  let thorough: Validator | undefined;
  return {
    json,
    check(given) {
      schema ??= checkable(withoutFormats(json));
      validator ??= new Validator(schema as object, "2020-12", true);
      // The validator throws on `undefined`, which code leaves in objects.
      const text = JSON.stringify(given ?? null);
      const value: unknown = JSON.parse(text);
      const { valid, errors } = validator.validate(value);
      if (valid) return { value };
      if (text.length > THOROUGH.characters || isDeeper(value, THOROUGH.depth))
        return { problems: problemsOf(errors, schema) };
      thorough ??= new Validator(checkable(schema) as object, "2020-12", false);
      return { problems: problemsOf(thorough.validate(value).errors, schema) };
    },
  };
}

/** A copy, since the validator marks its schema, without patterns of other regex dialects. */
function checkable(schema: JsonSchema): JsonSchema {
  // A reference may point into a tuple's `items`, so those stay where they are.
  const mapped = mapSchemas(schema, checkable);
  const copy = Array.isArray(mapped.items) ? mapped : modern(mapped);
  try {
    if (typeof copy.pattern === "string") RegExp(copy.pattern, "u");
  } catch {
    delete copy.pattern;
  }
  return copy;
}

function steps(pointer: string): string[] {
  return decodeURI(pointer)
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

function problemsOf(errors: OutputUnit[], root: JsonSchema): Problem[] {
  const found = new Map<string, Problem>();
  const leaves = errors.filter(({ keyword }) => !CONTAINERS.test(keyword));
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
  if (keyword === "oneOf") return { path, message: "must match exactly one of its forms" };
  const expected = steps(keywordLocation).reduce<JsonSchema | undefined>(
    (node, step) =>
      step === "$ref" && node?.$ref ? resolveRef(node.$ref, root) : (node?.[step] as JsonSchema),
    root,
  );
  const shown = (JSON.stringify(expected) ?? "").slice(0, 1000);
  const verb = { type: "be", const: "be", enum: "be one of" }[keyword] ?? `satisfy ${keyword}`;
  return {
    path,
    message: `must ${verb} ${keyword === "type" ? [expected as unknown].flat().join(" or ") : shown}`,
  };
}
