import type { ToolResult } from "../../mask/result.ts";
import type { Use } from "../../mask/types.ts";
import { splitPath } from "../../schema/field-path.ts";
import { isRecord } from "../../schema/json-schema.ts";
import { MaskError } from "../../util/errors.ts";
import { jsonIn } from "../narrow/output.ts";
import type { CollectionSpec } from "./spec.ts";

/** As `rows`, it says that each block of a result is a row. */
export const EACH_BLOCK = "[]";

/** The number of columns that a value has a field for. */
function likeness(value: unknown, { columns }: CollectionSpec): number {
  return Object.entries(columns).filter(([name, column]) => {
    const from = (typeof column === "object" && column.from) || name;
    return typeof from === "string" && isRecord(value) && splitPath(from)[0]! in value;
  }).length;
}

/** A tool that sends a block for each row sends a lone object for one, which may hold a list. */
function isRow(data: unknown, spec: CollectionSpec): boolean {
  if (spec.rows !== undefined) return spec.rows === EACH_BLOCK && !Array.isArray(data);
  const own = likeness(data, spec);
  const lists = Object.values(data as object).filter(Array.isArray);
  return own > 0 && lists.every(([first]) => likeness(first, spec) <= own);
}

/** An MCP tool's data is its structured result, or else the JSON in its text. */
export function dataOf(source: Use, result: unknown, spec: CollectionSpec): unknown {
  if (source.kind === "operation" && source.readsBody) return result ?? null;
  if (!(source.kind === "mask" ? source.relays : "definition" in source)) return result;
  const { structuredContent, content } = result as ToolResult;
  if (structuredContent && spec.rows !== EACH_BLOCK) return structuredContent;
  const texts = content.flatMap((block) => (block.type === "text" ? block.text : []));
  // Broken JSON stands as an odd row, so that it is reported.
  const blocks = texts.flatMap((text) => {
    const { found } = jsonIn([text]);
    return found.length === 0 && text.startsWith('{"') ? [null] : found;
  });
  if (!blocks.some(Boolean) && content.length > 0)
    throw new MaskError("response", { detail: "The result has no JSON to read rows from." });
  return blocks.length === 1 && !isRow(blocks[0], spec) ? blocks[0] : blocks;
}
