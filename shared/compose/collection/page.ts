import LinkHeader from "http-link-header";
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
}

function at(value: unknown, path: string | undefined): unknown {
  if (path === undefined) return undefined;
  const member = (node: unknown, name: string): unknown =>
    Object.hasOwn(node ?? {}, name) ? (node as Row)[name] : undefined;
  return splitPath(path).reduce(member, value);
}

const isFull = (result: unknown): result is { headers: Row; body: unknown } =>
  isRecord(result) && isRecord(result.headers) && "body" in result && "status" in result;

/** The share of the columns that a value has a field for. */
function likeness(value: unknown, { columns }: CollectionSpec): number {
  const names = Object.entries(columns).flatMap(([name, column]) => {
    const from = (typeof column === "object" && column.from) || name;
    return typeof from === "string" ? splitPath(from)[0]! : [];
  });
  return names.filter((name) => isRecord(value) && name in value).length / names.length;
}

function rowsIn(result: unknown, spec: CollectionSpec): unknown[] {
  const { name, rows: path } = spec;
  const data = isFull(result) ? result.body : result;
  const lists = Array.isArray(data) ? [data] : Object.values(data ?? {}).filter(Array.isArray);
  const rows = path ? at(result, path) : lists.length === 1 ? lists[0] : undefined;
  // A tool that sends a block for each row sends a lone object for one, which may hold a list.
  const own = path ? 0 : likeness(data, spec);
  if (own > 0.5 && own > likeness((rows as unknown[] | undefined)?.[0], spec)) return [data];
  if (Array.isArray(rows)) return rows;
  // Go writes an empty list as null, and some services leave it out of an otherwise empty answer.
  if (rows === null || (isRecord(data) && Object.values(data).every((one) => !one))) return [];
  const detail = path
    ? `The source of ${name} gave no list at "${path}".`
    : `The source of ${name} gave ${lists.length} lists. Name the one with the rows in \`rows\`. An HTTP operation needs a \`response\`, such as v.unknown().`;
  throw new MaskError("response", { detail });
}

/** Only the page's name is taken from a link, so a link leads nowhere that the operation does not. */
function linked(result: unknown, { argument }: PagesSpec, relation: string): Token | undefined {
  if (!isFull(result))
    throw new MaskError("config", {
      detail: 'Pages by "link" need an operation with `full: true`.',
    });
  const link = LinkHeader.parse(String((result.headers.link as string) ?? "")).rel(relation)[0];
  if (!link) return undefined;
  const name = splitPath(argument).at(-1)!;
  const token = URL.parse(link.uri, "http://link")?.searchParams.get(name);
  if (token) return /^[1-9]\d{0,14}$/.test(token) ? Number(token) : token;
  if (relation === "last") return undefined;
  throw new MaskError("response", { detail: `The link to the next page has no "${name}".` });
}

export function readPage(result: unknown, spec: CollectionSpec): SourcePage {
  const rows = rowsIn(result, spec);
  const { pages } = spec;
  if (!pages) return { rows, more: false };
  const total = Number(at(result, pages.total) ?? NaN);
  const more = at(result, pages.more);
  const page = {
    rows,
    more: typeof more === "boolean" ? more : undefined,
    total: Number.isSafeInteger(total) && total >= 0 ? total : undefined,
  };
  if (pages.by === "link") {
    const last = linked(result, pages, "last");
    return {
      ...page,
      next: linked(result, pages, "next"),
      last: typeof last === "number" ? last : undefined,
    };
  }
  const next = at(result, pages.next) ?? at(rows.at(-1), pages.nextInLastRow);
  return { ...page, next: next && typeof next !== "object" ? (next as Token) : undefined };
}
