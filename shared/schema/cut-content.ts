import { checkJsonSize } from "../util/json-size.ts";
import { mayRound } from "../util/json.ts";
import { REDACTED } from "../util/redact.ts";
import { textOf } from "./content.ts";
import type { Content } from "./content.ts";
import { withoutCursorLines } from "./cursors.ts";
import { cursorLoss, cutData, cutLines, withoutCursors } from "./cut-data.ts";
import type { Cut } from "./cut-data.ts";

// Model APIs take images up to about this size and number.
const MAX_MEDIA_SIZE = 5_000_000;
const MAX_MEDIA = 100;
// A smaller piece of a block is of no use.
const MIN_PIECE = 200;
// About what its own fields take, so that tiny blocks cannot come by the ten thousand.
const MIN_BLOCK = 20;

function base64Of(block: Content): string | undefined {
  if ("data" in block) return block.data;
  return block.type === "resource" && "blob" in block.resource ? block.resource.blob : undefined;
}

/** What a block takes of the size budget: its text, and the fields of a link or a resource. */
export function blockSize(block: Content): number {
  if (block.type === "text") return Math.max(block.text.length, MIN_BLOCK);
  if (block.type === "resource_link") return JSON.stringify(block).length;
  return block.type === "resource" ? block.resource.uri.length + textOf(block).length : 0;
}

/** Leaves out the images, audio and binary resources that pass their own budget, or held a secret. */
export function cutMedia(content: readonly Content[], budget: number): Cut<readonly Content[]> {
  let room = Math.max(MAX_MEDIA_SIZE, budget);
  let [found, kept, hidden] = [0, 0, 0];
  const value = content.filter((block) => {
    const data = base64Of(block);
    if (data === undefined) return true;
    // The mark has broken the base64.
    if (data.includes(REDACTED)) return (hidden++, false);
    found++;
    if (data.length > room || kept === MAX_MEDIA) return false;
    room -= data.length;
    return (kept++, true);
  });
  const losses = [
    ...(kept < found
      ? [`${found - kept} of ${found} images or files are left out, as too large or too many`]
      : []),
    ...(hidden > 0
      ? [`${hidden} of ${found + hidden} files are left out, as they held a secret`]
      : []),
  ];
  return { value, losses };
}

export interface CutContent extends Cut<Content[]> {
  /** For each block that was given, what is left of it. */
  byBlock: (Content | undefined)[];
}

/** Cuts at blocks, and then inside one. `cursors` are values that must not outlast a cut. */
export function cutContent(
  content: readonly Content[],
  budget: number,
  cursors?: readonly string[],
): CutContent {
  let room = budget;
  let [skips, dropped] = [false, 0];
  let shortened: Content | undefined;
  const losses: string[] = [];
  let byBlock = content.map((block): Content | undefined => {
    const size = blockSize(block);
    if (size <= room) return ((room -= size), block);
    const text = textOf(block);
    const piece = room - (size - text.length);
    const left =
      text &&
      (piece >= MIN_PIECE || room === budget) &&
      cutText(text, Math.max(piece, 0), !cursors);
    room = left && left.losses.length === 0 ? piece - left.value.length : 0;
    if (!left) return (dropped++, undefined);
    losses.push(...left.losses);
    skips ||= Boolean(left.skips);
    return (shortened = withText(block, left.value));
  });
  const kept = byBlock.filter((block) => block !== undefined);
  if (dropped > 0) losses.push(`the result has ${kept.length} of ${content.length} blocks`);
  if (!cursors || !(skips || dropped > 0)) return { value: kept, losses, byBlock };

  // Where each block is an item, a field such as `after` is its data.
  const isItems = kept.filter(({ type }) => type === "text").length > 2;
  byBlock = byBlock.map((block) => {
    if (block?.type !== "text") return block;
    const text = dropCursors(block.text, cursors, !isItems && block !== shortened);
    if (text !== block.text) losses.push(cursorLoss());
    return text ? withText(block, text) : undefined;
  });
  return { value: byBlock.filter((block) => block !== undefined), losses, byBlock };
}

function withText(block: Content, text: string): Content {
  if (block.type !== "resource") return { ...block, text } as Content;
  return { ...block, resource: { ...block.resource, text } };
}

/** JSON as data, in which a long number keeps its digits. */
export function dataIn(text: string): object | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  const exact = (_key: string, value: unknown, context?: { source?: string }): unknown =>
    typeof value === "number" && String(value) !== context!.source
      ? JSON.rawJSON(context!.source!)
      : value;
  try {
    checkJsonSize(text);
    return JSON.parse(text, mayRound(text) ? exact : undefined) as object;
  } catch {
    return undefined;
  }
}

/** Cuts text at lines; text that is JSON stays JSON. */
function cutText(text: string, room: number, keepsCursors: boolean): Cut<string> {
  const data = dataIn(text);
  const left = data && cutData(data, {}, room, keepsCursors);
  const json = left && JSON.stringify(left.value);
  return json && json.length <= room ? { ...left, value: json } : cutLines(text, room, "the text");
}

function dropCursors(text: string, cursors: readonly string[], besideList: boolean): string {
  const data = dataIn(text);
  if (!data) return withoutCursorLines(text, cursors);
  const { value, losses } = withoutCursors(data, besideList);
  return losses.length > 0 ? JSON.stringify(value) : text;
}
