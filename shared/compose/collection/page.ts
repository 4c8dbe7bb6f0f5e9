import LinkHeader from "http-link-header";
import { saysMore } from "../../schema/cursors.ts";
import { splitPath } from "../../schema/field-path.ts";
import { isRecord } from "../../schema/json-schema.ts";
import { MaskError } from "../../util/errors.ts";
import type { Row } from "./cells.ts";
import type { CollectionSpec, PagesSpec } from "./spec.ts";

/** Names a page to the source. */
export type Token = string | number;

/** One result of the source. */
export interface SourcePage {
  rows: unknown[];
  /** For links and cursors. */
  next?: Token;
  /** The number of the last page, from a Link header. */
  last?: number;
  more?: boolean;
  total?: number;
  /** Whether it has any usual sign of a further page, whatever the spec names. */
  hintsAtMore: () => boolean;
}

const isFull = (result: unknown): result is { headers: Row; body: unknown } =>
  isRecord(result) && isRecord(result.headers) && "body" in result && "status" in result;

/** In a whole HTTP answer, a path is in the body unless it says otherwise. */
function at(value: unknown, path: string | undefined): unknown {
  if (path === undefined) return undefined;
  if (isFull(value)) {
    if (path.startsWith("headers.")) return value.headers[path.slice(8).toLowerCase()];
    return at(value.body, path.replace(/^body(\.|$)/, ""));
  }
  // Such as @odata.nextLink.
  const names = isRecord(value) && Object.hasOwn(value, path) ? [path] : splitPath(path);
  const member = (node: unknown, name: string): unknown =>
    Object.hasOwn(node ?? {}, name) ? (node as Row)[name] : undefined;
  return names.reduce(member, value);
}

function rowsIn(result: unknown, spec: CollectionSpec): unknown[] {
  const { name, rows: path } = spec;
  const data = isFull(result) ? result.body : result;
  // An empty list may come as a bare null, or as no body at all.
  if (data === null || (isFull(result) && data === undefined)) return [];
  const lists = Array.isArray(data) ? [data] : Object.values(data ?? {}).filter(Array.isArray);
  const rows = path ? at(result, path) : lists.length === 1 ? lists[0] : undefined;
  if (Array.isArray(rows)) return rows;
  // Go writes an empty list as null, and some services leave it out of an otherwise empty answer.
  if (rows === null || (isRecord(data) && Object.values(data).every((one) => !one))) return [];
  const detail = path
    ? `The source of ${name} gave no list at "${path}".`
    : `The source of ${name} gave ${lists.length} lists. Name the one with the rows in \`rows\`.`;
  throw new MaskError("response", { detail });
}

function headerLink(result: unknown, relation: string): string | undefined {
  const header = isFull(result) ? (result.headers.link as string | undefined) : undefined;
  return header && LinkHeader.parse(header).rel(relation)[0]?.uri;
}

/** Only the page's name is taken from a link, so a link leads nowhere that the operation does not. */
function tokenIn(link: unknown, { argument }: PagesSpec): Token | undefined {
  const url = typeof link === "string" ? URL.parse(link, "http://link") : null;
  const token = url?.searchParams.get(splitPath(argument).at(-1)!) || undefined;
  return /^[1-9]\d{0,14}$/.test(token ?? "") ? Number(token) : token;
}

function flagAt(result: unknown, path: string | undefined): boolean | undefined {
  const flag = at(result, path);
  return typeof flag === "boolean" ? flag : undefined;
}

export function readPage(result: unknown, spec: CollectionSpec): SourcePage {
  const rows = rowsIn(result, spec);
  const { pages } = spec;
  const hintsAtMore = (): boolean =>
    Boolean(headerLink(result, "next")) || saysMore(isFull(result) ? result.body : result);
  if (!pages) return { rows, hintsAtMore };
  const total = String(at(result, pages.total));
  const isLast = flagAt(result, pages.isLast);
  const page = {
    rows,
    hintsAtMore,
    more: isLast === undefined ? flagAt(result, pages.more) : !isLast,
    total: /^\d{1,15}$/.test(total) ? Number(total) : undefined,
  };
  if (pages.by !== "link") {
    const next = at(result, pages.next) ?? at(rows.at(-1), pages.nextInLastRow);
    return { ...page, next: next && typeof next !== "object" ? (next as Token) : undefined };
  }
  if (!pages.next && !isFull(result)) {
    const detail = 'Pages by "link" need `next`, or an operation with `full: true`.';
    throw new MaskError("config", { detail });
  }
  const link = pages.next ? at(result, pages.next) : headerLink(result, "next");
  const [next, last] = [link, headerLink(result, "last")].map((one) => tokenIn(one, pages));
  if (link && next === undefined)
    throw new MaskError("response", { detail: `The next link lacks "${pages.argument}".` });
  return { ...page, next, last: typeof last === "number" ? last : undefined };
}
