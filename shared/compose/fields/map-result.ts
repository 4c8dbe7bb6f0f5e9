import { asContent } from "../../mask/result.ts";
import type { ToolResult } from "../../mask/result.ts";
import { parseJson } from "../../util/json.ts";

/** Changes the data of a tool result that has been picked from, so that its text is JSON. */
export function mapResult(result: ToolResult, change: (data: unknown) => unknown): ToolResult {
  const data = result.structuredContent && change(result.structuredContent);
  const content = result.content.flatMap((block) =>
    block.type === "text"
      ? asContent(JSON.stringify(data ?? change(parseJson(block.text) ?? null)))
      : block,
  );
  return { ...result, content, ...(data ? { structuredContent: data as never } : {}) };
}
