import { isRecord } from "./json-schema.ts";
import type { JsonSchema } from "./json-schema.ts";
import { alternatives, mapSchemas, reach } from "./walk.ts";

const DATA = new Set(["const", "enum", "default", "examples", "example"]);

/** Whether the validator can run a pattern. One written for Python or Go may not compile. */
export function compiles(pattern: string): boolean {
  try {
    return Boolean(RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

/**
 * Whether a pattern keeps to what JavaScript, Python, Go and Rust all read. OpenAI refuses a whole
 * request for one `\p{L}` or lookahead in a tool.
 */
export function isPortable(pattern: string): boolean {
  const plain = pattern.replace(/\\[^pPkcu\d]/g, "_");
  // Any other escape, a special group, an empty class, or a set operation inside a class.
  return !/\\|\(\?(?!:)|\[\^?\]|\[[^\]]*(\[|&&|--|~~)/.test(plain) && compiles(pattern);
}

/** A schema without the patterns that fail `keep`. It accepts every value that `root` does. */
export function withoutPatterns(root: JsonSchema, keep: (pattern: string) => boolean): JsonSchema {
  const fails = ({ pattern, patternProperties }: JsonSchema): boolean =>
    (typeof pattern === "string" && !keep(pattern)) ||
    (isRecord(patternProperties) && !Object.keys(patternProperties).every(keep));
  const inside = (schema: JsonSchema): JsonSchema[] =>
    [...alternatives(schema, root), ...Object.values(schema).flat()].filter(isRecord);
  const loses = (part: unknown): boolean =>
    reach([part].flat().filter(isRecord), inside).some(fails);

  const loosen = (given: JsonSchema): JsonSchema => {
    const schema = mapSchemas(given, loosen);
    // A reference may point under any keyword, such as OpenAPI's `components`.
    for (const [keyword, value] of Object.entries(given))
      if (isRecord(value) && schema[keyword] === value && !DATA.has(keyword))
        schema[keyword] = loosen(value);
    const drop = (...keywords: string[]): void => keywords.forEach((one) => delete schema[one]);

    if (typeof schema.pattern === "string" && !keep(schema.pattern)) drop("pattern");
    const named = Object.entries(schema.patternProperties ?? {});
    if (!named.every(([pattern]) => keep(pattern))) {
      schema.patternProperties = Object.fromEntries(named.filter(([pattern]) => keep(pattern)));
      drop("additionalProperties", "unevaluatedProperties");
    }
    // Under these, a schema that accepts more would make its parent accept less.
    if (loses(given.not)) drop("not");
    if (loses(given.if)) drop("if", "then", "else", "unevaluatedProperties");
    if (loses(given.contains)) drop("maxContains");
    if (loses(given.oneOf)) {
      if (schema.anyOf) schema.allOf = [...(schema.allOf ?? []), { anyOf: schema.oneOf }];
      else schema.anyOf = schema.oneOf;
      drop("oneOf");
    }
    return schema;
  };
  return loses(root) ? loosen(root) : root;
}
