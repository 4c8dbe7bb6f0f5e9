import { isRecord } from "./json-schema.ts";

// Services name these in many ways, so they are matched without case or separators.
const CURSOR =
  /^(cursors?|continuation|odatanextlink|lastevaluatedkey|scrollid|next(page|cursor|token|link|offset|marker|batch|continuation)\w*|(end|after|page|paging|pagination|continuation|resumption)(cursor|token))$/;
// These are ordinary data too, so they count only beside a list.
const LIST_CURSOR =
  /^(next|(starting|search)?after|bookmark|marker|last(id|key)|next(url|uri|(max|min)?id|key|start(index)?|records\w*|line))$/;
const PAGING_FIELDS = /pag|meta|link|cursor/i;
const HAS_MORE = /^(more|hasmore\w*|hasnext\w*)$/;
const IS_CUT = /^((is)?truncated|incompleteresults)$/;
const IS_LAST = /^islast(page)?$/;
const TOTAL = /^(total(count|results|items|size|hits)?|count)$/;

const plain = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, "");

/** Whether a field says where the next page starts. */
export function isCursor(name: string, value: unknown, besideList = false): boolean {
  if (!value || value === true || (typeof value === "string" && /\s/.test(value))) return false;
  const word = plain(name);
  if (Array.isArray(value)) return besideList && word === "searchafter";
  if (CURSOR.test(word)) return true;
  if (!besideList) return false;
  if (isRecord(value))
    return word === "next" && Object.keys(value).some((key) => /^(after|href|link|url)$/.test(key));
  // A number there repeats the request, and text is a token.
  return word === "offset" ? typeof value === "string" : LIST_CURSOR.test(word);
}

/** Whether a field holds what is said about the pages, as `pageInfo` and `links` do. */
export const isPagingField = (name: string): boolean => PAGING_FIELDS.test(name);

export const isNextLink = (link: unknown): boolean => isRecord(link) && link.rel === "next";

/** For a field that says whether a list goes on, the value that says that it does. */
export function moreFlag(name: string, value: unknown): boolean | undefined {
  if (typeof value !== "boolean") return undefined;
  const word = plain(name);
  return HAS_MORE.test(word) || IS_CUT.test(word) ? true : IS_LAST.test(word) ? false : undefined;
}

/** Whether data says, outside its lists, that there is a further page. */
export function saysMore(data: unknown, inPaging = false): boolean {
  if (!isRecord(data)) return false;
  const members = Object.entries(data);
  if (
    members.some(([name, value]) => typeof value === "boolean" && moreFlag(name, value) === value)
  )
    return true;
  // Relay gives the last page a cursor too.
  if (members.some(([name, value]) => value === false && HAS_MORE.test(plain(name)))) return false;
  const lengths = members.flatMap(([, value]) => (Array.isArray(value) ? value.length : []));
  return members.some(([name, value]) => {
    if (isRecord(value)) return saysMore(value, isPagingField(name));
    const isTotal = lengths.length > 0 && typeof value === "number" && TOTAL.test(plain(name));
    // A bare `total` may be a sum of money.
    if (isTotal && plain(name) !== "total") return value > Math.max(...lengths);
    return isCursor(name, value, inPaging || lengths.length > 0);
  });
}

const CURSOR_LINE =
  /^.{0,100}\b((next[ _-]?(page[ _-]?)?(cursor|token)|end[ _-]?cursor|continuation[ _-]?token)\W*[:=]|cursor ["'`]).{0,2000}$/i;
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
