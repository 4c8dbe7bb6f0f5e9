import { splitPath } from "../schema/field-path.ts";
import { isRecord } from "../schema/json-schema.ts";
import type { Failure } from "./types.ts";

/** A pack holds every value as text, as YAML gives it. */
function asLiteral(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(asLiteral);
  if (!isRecord(value)) return String(value);
  return Object.fromEntries(Object.entries(value).map(([name, one]) => [name, asLiteral(one)]));
}

/**
 * A case that passes when the model calls the tool with arguments that it takes, and keeps those
 * that were right. A mask never sees the person's words, so `user` supplies them.
 */
export function caseOf(failure: Failure, user: string): Record<string, unknown> {
  const { id, tool, invalid, unknownArguments, arguments: args = {} } = failure;
  const wrong = [...new Set([...invalid.map(({ path }) => path), ...unknownArguments])].filter(
    Boolean,
  );
  const right = Object.entries(args).filter(
    ([name, value]) =>
      value !== null &&
      value !== "" &&
      /^[\w-]+$/.test(name) &&
      wrong.length > 0 &&
      !wrong.some((path) => splitPath(path)[0] === name),
  );
  const rules = right.map(([name, value]) => [name, { exact: asLiteral(value) }]);
  return {
    name: `${tool} gets ${wrong.join(", ") || "its arguments"} right (${id})`,
    user,
    tool,
    ...(rules.length > 0 && { arguments: Object.fromEntries(rules) }),
  };
}
