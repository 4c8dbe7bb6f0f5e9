import { textOf } from "../schema/content.ts";
import type { Content } from "../schema/content.ts";
import type { JsonSchema } from "../schema/json-schema.ts";

export { textOf };
export type { Content };

/** How a mask shows its output. Without `content`, the text is `data` as JSON. */
export interface Presentation {
  data?: Record<string, unknown>;
  content?: readonly Content[];
  meta?: Record<string, unknown>;
}

export type ToolResult = {
  content: Content[];
  structuredContent?: Record<string, unknown>;
  isError?: boolean;
  _meta?: Record<string, unknown>;
};

export function asContent(rendered: string | readonly Content[]): readonly Content[] {
  return typeof rendered === "string" ? [{ type: "text", text: rendered }] : rendered;
}

export function textSize(content: readonly Content[]): number {
  return content.reduce((size, block) => size + textOf(block).length, 0);
}

/** The field for notes. A third party's output may declare a `note` that cannot hold them. */
export function noteField(output: JsonSchema | undefined): "note" | "toolmask_note" {
  const own = output?.properties?.note;
  if (!own) return "note";
  const { title: _, description: __, default: ___, type, ...limits } = own;
  return type === "string" && Object.keys(limits).length === 0 ? "note" : "toolmask_note";
}

/** An open or third-party output may have a `note` of its own, which must not be lost. */
export function withNote<Data extends object>(data: Data, note: string, field = "note"): Data {
  const own = (data as Record<string, unknown>)[field];
  if (!note && (own === undefined || typeof own === "string")) return data;
  // The listed schema says that it is text.
  const text = typeof own === "string" ? own : own === null ? "" : JSON.stringify(own);
  return { ...data, [field]: [text, note].filter(Boolean).join("\n") || undefined };
}

/** The text of a tool's result. */
export function resultText(result: ToolResult): string {
  return result.content.map(textOf).filter(Boolean).join("\n");
}
