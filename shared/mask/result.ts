import { cutData, cutText } from "./budget.ts";
import { MaskError } from "./errors.ts";
import { holdsNumber } from "../util/json.ts";
import type { Mask } from "./mask.ts";
import type { Outcome } from "./pipeline.ts";

export const DEFAULT_BUDGET = 40_000;
// Held back from the budget for the notice that says what was cut.
const NOTICE_ROOM = 250;

export type Content =
  | { type: "text"; text: string }
  | { type: "image" | "audio"; data: string; mimeType: string }
  | { type: "resource_link"; uri: string; name: string; mimeType?: string; description?: string }
  | {
      type: "resource";
      resource: { uri: string; mimeType?: string } & ({ text: string } | { blob: string });
    };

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

export function textOf(block: Content): string {
  if (block.type === "text") return block.text;
  return block.type === "resource" && "text" in block.resource ? block.resource.text : "";
}

export function textSize(content: readonly Content[]): number {
  return content.reduce((size, block) => size + textOf(block).length, 0);
}

/** Fits an outcome into the size budget and renders it, with any note in both forms. */
export function toResult(mask: Mask, outcome: Outcome, workerBudget = DEFAULT_BUDGET): ToolResult {
  const budget = mask.budget ?? workerBudget;
  const shown = mask.present(outcome.output);
  const { notes } = outcome;
  const whole = assemble(shown, notes);
  if (
    whole.content.some((block) => textOf(block).includes("null")) &&
    holdsNumber(shown.data, (number) => !Number.isFinite(number))
  ) {
    throw new MaskError("internal", {
      detail: `The output of ${mask.name} holds Infinity, which JSON would turn into null.`,
    });
  }
  const both = shown.content && whole.structuredContent;
  if (textSize(whole.content) <= budget && (!both || JSON.stringify(both).length <= budget)) {
    return whole;
  }

  const more = mask.more ?? "To get the rest, ask for less at a time.";
  const room = budget - NOTICE_ROOM - JSON.stringify([...notes, more]).length;
  const cuts: string[] = [];
  const data = shown.data && cutData(shown.data, mask.output.json ?? {}, room, cuts);
  const content = shown.content && cutContent(shown.content, room, cuts);
  if (room <= 0 || (data && JSON.stringify(data).length > room)) {
    throw new MaskError("too_large", {
      detail: `The result cannot be cut to ${budget} characters.`,
    });
  }
  const listed = [...new Set(cuts)].join("; ");
  const what = listed.length > 200 ? `${listed.slice(0, 200)}…` : listed;
  return assemble({ ...shown, data, content }, [...notes, `Cut to fit: ${what}. ${more}`]);
}

function cutContent(content: readonly Content[], budget: number, cuts: string[]): Content[] {
  let room = budget;
  return content.flatMap((block): Content[] => {
    const whole = textOf(block);
    if (!whole) return [block];
    const text = cutText(whole, Math.max(room, 0), cuts);
    room = text === whole ? room - text.length : 0;
    if (!text) return [];
    if (block.type === "resource") return [{ ...block, resource: { ...block.resource, text } }];
    return [{ type: "text", text }];
  });
}

function assemble(shown: Presentation, notes: string[]): ToolResult {
  const note = notes.join(" ");
  const data = note && shown.data ? withNote(shown.data, note) : shown.data;
  const content: Content[] = shown.content
    ? [...shown.content, ...(note ? asContent(note) : [])]
    : [{ type: "text", text: JSON.stringify(data) }];
  const result: ToolResult = data ? { content, structuredContent: data } : { content };
  if (shown.meta) result._meta = shown.meta;
  return result;
}

/** An open or third-party output may have a `note` of its own, which must not be lost. */
export function withNote<Data extends object>(data: Data, note: string): Data & { note?: string } {
  const own = (data as { note?: unknown }).note;
  if (own === undefined) return { ...data, note };
  return typeof own === "string" ? { ...data, note: `${own}\n${note}` } : data;
}

/** The text of a tool's result. */
export function resultText(result: ToolResult): string {
  return result.content.map(textOf).filter(Boolean).join("\n");
}
