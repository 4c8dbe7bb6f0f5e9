import type { Tool } from "../mask/tool.ts";
import type { Mask } from "../mask/types.ts";
import { isRecord } from "../schema/json-schema.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import { LIMIT } from "./design.ts";
import { found } from "./finding.ts";
import type { Finding } from "./finding.ts";
import { hasType } from "./places.ts";
import { snakeCase, wordsOf } from "./words.ts";

// Any other required argument of a list tool, such as `repo`, only says which list is meant.
const NARROWS =
  /(^|_)(q|query|search|text|name|pattern|prefix|filters?|state|status|window|since|page|cursor|offset)$/;
// These choose the parts of a row.
const PARTS = /^(fields|include|columns)$/;

/** A list of records, with nothing beside it but counts and flags. */
function isRows(output: JsonSchema | undefined): boolean {
  const [rows, ...others] = Object.values(output?.properties ?? {}).filter(
    (field) => !hasType(field, "number", "integer", "boolean"),
  );
  return others.length === 0 && isRecord(rows?.items) && hasType(rows.items, "object");
}

/** A list that the model can only take whole, so that what does not fit in one answer is lost. */
export function listFindings(tool: Tool, mask: Mask | undefined): Finding[] {
  // With no operation under it, its list is as long as its author made it.
  if (!tool.annotations?.readOnlyHint || mask?.operations.length === 0) return [];
  const { properties = {}, required = [] } = tool.inputSchema;
  // A limit alone shortens the list, and gives no way to the rest.
  const choices = Object.keys(properties).filter(
    (name) => !LIMIT.test(snakeCase(name)) && !PARTS.test(name),
  );
  const whole = wordsOf(tool.name).includes("list")
    ? choices.every((name) => required.includes(name) && !NARROWS.test(snakeCase(name)))
    : choices.length === 0 && isRows(mask?.output.json ?? tool.outputSchema);
  if (!whole) return [];
  return [
    found(
      "whole-list",
      "It gives a list with no way to narrow it or to page through it.",
      "Make it with collection(), or add a filter or a cursor.",
    ),
  ];
}
