import { isRecord } from "./json-schema.ts";

// Services name these in many ways, so they are matched without case or separators.
const CURSOR =
  /^(next|after|cursors?|continuation|bookmark|odatanextlink|lastevaluatedkey|next(page|cursor|token|link|url|uri|offset|id|marker|key|start|records|continuation|line)\w*|(end|after|page|paging|pagination|continuation)(cursor|token)|scrollid)$/;
const HAS_MORE = /^(more|hasmore\w*|hasnext\w*|(is)?truncated|incompleteresults)$/;
const IS_LAST = /^(islast(page)?)$/;

const plain = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, "");

/** Whether a field says where the next page starts. */
export function isCursor(name: string, value: unknown): boolean {
  return Boolean(value) && value !== true && !Array.isArray(value) && CURSOR.test(plain(name));
}

/** For a field that says whether a list goes on, the value that says that it does. */
export function moreFlag(name: string, value: unknown): boolean | undefined {
  if (typeof value !== "boolean") return undefined;
  return HAS_MORE.test(plain(name)) ? true : IS_LAST.test(plain(name)) ? false : undefined;
}

/** Whether data says, outside its lists, that there is a further page. */
export function saysMore(data: unknown): boolean {
  if (!isRecord(data)) return false;
  const members = Object.entries(data);
  // Relay gives the last page a cursor too, so a flag counts for more.
  const flag = members.find(([name, value]) => moreFlag(name, value) !== undefined);
  if (flag) return moreFlag(...flag) === flag[1];
  return members.some(([name, value]) =>
    isRecord(value) ? saysMore(value) : isCursor(name, value),
  );
}

const CURSOR_LINE =
  /^.{0,100}\b(next[ _-]?(page[ _-]?)?(cursor|token)|end[ _-]?cursor|continuation[ _-]?token)\W*[:=].{0,2000}$/i;
const EDGE_LINES = 3;

/** Text without the lines that hold one of `cursors`, or that name a cursor at its start or end. */
export function withoutCursorLines(text: string, cursors: readonly string[]): string {
  return text
    .split("\n")
    .filter((line, at, lines) => {
      const edge = at < EDGE_LINES || at >= lines.length - EDGE_LINES;
      return !edge || !(CURSOR_LINE.test(line) || cursors.some((one) => line.includes(one)));
    })
    .join("\n");
}
