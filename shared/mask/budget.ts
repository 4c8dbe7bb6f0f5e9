import { isCursor } from "../schema/cursors.ts";
import { blockSize, cutContent, cutMedia } from "../schema/cut-content.ts";
import type { CutContent } from "../schema/cut-content.ts";
import { cutData } from "../schema/cut-data.ts";
import type { Cut } from "../schema/cut-data.ts";
import { isRecord } from "../schema/json-schema.ts";
import { MaskError } from "../util/errors.ts";
import { HUGE, jsonLength } from "../util/json-length.ts";
import { holdsNumber } from "../util/json.ts";
import { mapStrings } from "../util/map-strings.ts";
import type { Outcome } from "./pipeline.ts";
import { asContent, noteField, withNote } from "./result.ts";
import type { Content, Presentation, ToolResult } from "./result.ts";
import type { Mask } from "./types.ts";

export const DEFAULT_BUDGET = 40_000;
// Held back from the budget for the notice that says what was cut.
const NOTICE_ROOM = 250;
const LISTED_ROOM = 130;

/** An outcome as the model would read it with no budget. */
export interface Draft {
  shown: Presentation;
  notes: string[];
  result: ToolResult;
  size: number;
}

export function draft(mask: Mask, outcome: Outcome, budget: number): Draft {
  let shown = mask.present(outcome.output, outcome.fields);
  let { notes } = outcome;
  if (shown.content) {
    const { value: content, losses } = cutMedia(shown.content, budget);
    shown = { ...shown, content };
    if (losses.length > 0) notes = [...notes, `Cut: ${losses.join("; ")}.`];
  }
  const result = assemble(mask, shown, notes, notes);
  const text = result.content.reduce((size, block) => size + blockSize(block), 0);
  const json = shown.content
    ? jsonLength(result.structuredContent, Math.max(budget, HUGE))
    : jsonOf(result).length;
  const mayHoldNull = shown.content || jsonOf(result).includes("null");
  if (mayHoldNull && holdsNumber(shown.data, (number) => !Number.isFinite(number))) {
    throw new MaskError("internal", {
      detail: `The output of ${mask.name} holds Infinity, which JSON would turn into null.`,
    });
  }
  return { shown, notes, result, size: Math.max(text, json) };
}

const jsonOf = ({ content }: ToolResult): string => (content[0] as { text: string }).text;

/** Fits an outcome into the size budget and renders it, with any note in both forms. */
export function toResult(mask: Mask, outcome: Outcome, workerBudget = DEFAULT_BUDGET): ToolResult {
  const budget = mask.budget ?? workerBudget;
  const whole = draft(mask, outcome, budget);
  return finish(
    mask,
    whole,
    whole.size > budget ? cutDraft(mask, outcome, whole, budget) : undefined,
  );
}

const adviceOf = (mask: Mask): string => mask.more ?? "To get the rest, ask for less at a time.";

/** Notes are never cut, so long ones may take a result past its budget. */
function roomBeside(notes: string[], budget: number, offerRoom: number): number {
  return Math.max(budget - NOTICE_ROOM - offerRoom - JSON.stringify(notes).length, budget / 3);
}

/** How many of the `rows` in the output's field `name` would be left after a cut. */
export function rowsThatFit(
  mask: Mask,
  whole: Draft,
  name: string,
  rows: unknown[],
  budget: number,
  offerRoom: number,
): number {
  const { shown, notes, size } = whole;
  if (shown.content) {
    // What a render makes of a row is not known, so each takes its share. A tenth is to spare.
    const sizes = rows.map((row) => jsonLength(row) + 1);
    const total = sizes.reduce((sum, one) => sum + one, 0);
    let room = (total - (size - budget) * Math.max(1, total / size)) * 0.9;
    return Math.max(
      1,
      sizes.findIndex((one) => (room -= one) < 0),
    );
  }
  const room = roomBeside([...notes, adviceOf(mask)], budget, offerRoom);
  const left = cutData(shown.data!, mask.output.json ?? {}, room, true).value[name];
  return Array.isArray(left) ? left.length : 0;
}

/** What is left of each form of a result that passed its budget. */
export interface Cuts {
  data?: Cut<Record<string, unknown>>;
  content?: CutContent;
  /** Rendered text may have lost its cursor with its end. */
  cursorLines: string[];
}

/** For each form, how to read what it lost. */
export interface Offers {
  data?: string;
  content?: string;
}

/**
 * With `keepsCursor`, the outcome is a page that loses no row, so its cursor still holds.
 * `offerRoom` is held back for an offer of the rest.
 */
export function cutDraft(
  mask: Mask,
  { output }: Outcome,
  { shown, notes, size }: Draft,
  budget: number,
  keepsCursor = false,
  offerRoom = 0,
): Cuts {
  const cursors = Object.entries(isRecord(output) ? output : {}).flatMap(([name, value]) =>
    typeof value === "string" && isCursor(name, value) ? value : [],
  );
  const cursorLines =
    keepsCursor && shown.content ? cursors.map((one) => `next_cursor: ${one}`) : [];
  const room = roomBeside([...notes, adviceOf(mask), ...cursorLines], budget, offerRoom);
  const data = shown.data && cutData(shown.data, mask.output.json ?? {}, room, keepsCursor);
  if (data && JSON.stringify(data.value).length > budget) {
    throw new MaskError("too_large", {
      detail: `The result cannot be cut to ${budget} characters.`,
    });
  }
  const blocks =
    data && size > HUGE && mask.relays ? withoutJsonForm(shown.content) : shown.content;
  const content = blocks && cutContent(blocks, room, keepsCursor ? undefined : cursors);
  return { data, content, cursorLines };
}

/** The result for the model: the whole draft, or what `cuts` left of it. */
export function finish(mask: Mask, whole: Draft, cuts?: Cuts, offers: Offers = {}): ToolResult {
  const { shown, notes, result } = whole;
  if (!cuts) return wellFormed(result, shown);
  const { data, content, cursorLines } = cuts;
  const told = (losses: string[] = [], offer?: string): string[] =>
    losses.length > 0
      ? [...notes, `Cut to fit: ${listed(losses)}.`, offer ?? adviceOf(mask), ...cursorLines]
      : notes;
  const left = { ...shown, data: data?.value, content: content?.value };
  return wellFormed(
    assemble(mask, left, told(data?.losses, offers.data), told(content?.losses, offers.content)),
    left,
  );
}

/** A lone block of JSON repeats the structured result, and the cut data can stand for it. */
function withoutJsonForm(content: Presentation["content"]): Presentation["content"] {
  if (!content?.length) return undefined;
  const [only] = content.length === 1 ? content : [];
  return only?.type === "text" && only.text.length > HUGE && only.text.startsWith("{")
    ? undefined
    : content;
}

function listed(losses: string[]): string {
  const all = [...new Set(losses)].map((loss) =>
    loss.length > LISTED_ROOM ? `…${loss.slice(-LISTED_ROOM)}` : loss,
  );
  let used = 0;
  const shown = all.filter(
    (loss, at) => (used += loss.length + 2) <= LISTED_ROOM || at === 0 || loss.includes("cursor"),
  );
  const rest = all.length - shown.length;
  return [...shown, ...(rest > 0 ? [`${rest} more cuts`] : [])].join("; ");
}

/** Each form gets its own notes, since the two are cut in different places. */
function assemble(
  mask: Mask,
  shown: Presentation,
  dataNotes: string[],
  contentNotes: string[],
): ToolResult {
  const data = shown.data && withNote(shown.data, dataNotes.join(" "), noteField(mask.output.json));
  const content: Content[] = shown.content
    ? [...shown.content, ...(contentNotes.length > 0 ? asContent(contentNotes.join(" ")) : [])]
    : [{ type: "text", text: JSON.stringify(data) }];
  const result: ToolResult = data ? { content, structuredContent: data } : { content };
  if (shown.meta) result._meta = shown.meta;
  return result;
}

/** Strict clients reject a whole answer for half a character. JSON writes such a half as `\ud…`. */
function wellFormed(result: ToolResult, shown: Presentation): ToolResult {
  if (!shown.content && !jsonOf(result).includes("\\ud")) return result;
  const mended = mapStrings(result, (text) => text.toWellFormed());
  if (shown.content) return mended;
  return { ...mended, content: [...asContent(JSON.stringify(mended.structuredContent))] };
}
