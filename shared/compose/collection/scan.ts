import { MaskError } from "../../util/errors.ts";
import type { ErrorKind } from "../../util/errors.ts";
import type { SourcePage, Token } from "./page.ts";
import type { CollectionSpec, PagesSpec } from "./spec.ts";

// A free Worker has 50 subrequests, of which 6 may wait for their headers at once.
export const LIMITS = { rows: 50_000, pages: 40, bytes: 32 * 1024 * 1024, ms: 20_000 };
const AT_ONCE = 5;
// After the first page, these leave an answer from the pages before.
const PASSING: readonly ErrorKind[] = [
  "timeout",
  "unreachable",
  "status",
  "too_large",
  "limited",
  "rejected",
  "response",
];

const PAST_THE_END = [400, 404, 416, 422];

/** Where a page starts. The first has no token. */
export interface Place {
  token?: Token;
  /** The rows on the pages before it. */
  before: number;
}

export interface Source {
  spec: CollectionSpec;
  fetch: (token: Token | undefined) => Promise<SourcePage>;
  /** The characters that the call has read from upstreams. */
  bytes: () => number;
}

export interface ScanEnd {
  /** Where the unread pages start, if there are any. */
  rest?: Place;
  /** Why they were not read, unless they were not needed. */
  stopped?: string;
  /** The number of rows on all pages, as the source gives it. */
  total?: number;
}

export const firstToken = (pages?: PagesSpec): Token | undefined =>
  pages?.first ?? (pages?.by === "page" ? 1 : pages?.by === "offset" ? 0 : undefined);

/** `width` is the length of the first page, since a source may send fewer rows than it is asked for. */
function following(
  pages: PagesSpec | undefined,
  place: Place,
  page: SourcePage,
  width: number,
): Place | undefined {
  const { rows, next, more, total } = page;
  const before = place.before + rows.length;
  if (!pages || more === false) return undefined;
  if (pages.by === "link" || pages.by === "cursor")
    return next === undefined || next === place.token ? undefined : { token: next, before };
  // A total below the rows read is only a cap.
  const isLast = total === undefined || before > total ? rows.length < width : before === total;
  if (more ? rows.length === 0 && pages.by === "offset" : rows.length === 0 || isLast)
    return undefined;
  const token = Number(place.token ?? firstToken(pages));
  return { token: token + (pages.by === "page" ? 1 : rows.length), before };
}

/** The tokens of the next pages that certainly exist, as far as `rows` more are needed. */
function ahead(
  { by }: PagesSpec,
  next: Place,
  page: SourcePage,
  width: number,
  rows: number,
): Token[] {
  const token = next.token!;
  if (typeof token !== "number" || by === "cursor" || width === 0) return [token];
  // A link's number may be an id to start after, unless it counts the pages.
  const counted = by !== "link" || token === next.before / width + 1;
  const known = page.last ? page.last - token + 1 : ((page.total ?? 0) - next.before) / width;
  const length = counted ? Math.ceil(Math.min(known, rows / width, AT_ONCE)) : 1;
  const step = by === "offset" ? width : 1;
  return Array.from({ length: Math.max(length, 1) }, (_, at) => token + at * step);
}

/**
 * Hands each page to `take` in order, until that has no need of more or a limit is reached. `take`
 * answers with the number of further rows that it needs.
 */
export async function scan(
  { spec, fetch, bytes }: Source,
  start: Place,
  take: (rows: unknown[], place: Place) => number,
): Promise<ScanEnd> {
  const limits = { ...LIMITS, ...spec.limits };
  const [began, bytesBefore] = [Date.now(), bytes()];
  const asked = new Map<Token | undefined, Promise<SourcePage>>();
  let [place, pages, width, previous, requests] = [start, 0, 0, "", 0];
  let total: number | undefined;
  let changed: string | undefined;
  let promised: boolean | undefined;
  // With nothing else to go by, a first page that is shorter than was asked for may be the only one.
  let mayBeAll = false;
  const ask = (token: Token | undefined): Promise<SourcePage> => {
    if (!asked.has(token)) {
      requests++;
      asked.set(token, fetch(token));
      // One that turns out not to be needed is never awaited.
      asked.get(token)!.catch(() => {});
    }
    return asked.get(token)!;
  };

  for (;;) {
    let page: SourcePage;
    try {
      page = await ask(place.token);
    } catch (error) {
      if (mayBeAll && PAST_THE_END.includes((error as MaskError).facts?.status ?? 0)) return {};
      if (pages === 0 || !(error instanceof MaskError && PASSING.includes(error.kind))) throw error;
      return { rest: place, total, stopped: `a later page failed (${error.message})` };
    }
    asked.delete(place.token);
    const { rows } = page;
    const edges = rows.length > 0 && spec.pages ? JSON.stringify([rows[0], rows.at(-1)]) : "";
    if (edges && edges === previous) {
      if (mayBeAll || page.next === place.token) return { total };
      const detail = `The source of ${spec.name} sent the same page again. Check \`pages.argument\`.`;
      throw new MaskError("response", { detail });
    }
    const shrank = page.total! < total!;
    const brokeOff = promised && rows.length === 0 && page.more === undefined;
    const signs = page.more ?? page.total ?? page.next;
    mayBeAll =
      pages === 0 &&
      signs === undefined &&
      Object.values(spec.pages?.size ?? {}).some((size) => rows.length < Number(size));
    promised = page.more;
    [previous, pages, width, total] = [edges, pages + 1, width || rows.length, page.total ?? total];

    const needed = take(rows, place);
    const next = following(spec.pages, place, page, width);
    if (shrank) changed = "rows were removed while they were read, so one may have been missed";
    // On a later page, a total or an old cursor would look like such a sign.
    const unnamed =
      !next && (page.more ?? (brokeOff || (place.before === 0 && page.hintsAtMore())));
    if (unnamed) return { total, stopped: "the source has more, but named no next page" };
    if (!next || needed <= 0) return { rest: next, total, stopped: next ? undefined : changed };
    const room = limits.rows - (next.before - start.before);
    const stopped = [
      room <= 0 && `${limits.rows} rows`,
      requests >= limits.pages && !asked.has(next.token) && `${limits.pages} pages`,
      bytes() - bytesBefore >= limits.bytes && `${limits.bytes} bytes`,
      Date.now() - began >= limits.ms && `${limits.ms / 1000} seconds`,
    ].find(Boolean);
    if (stopped) return { rest: next, total, stopped: `the limit is ${stopped}` };
    for (const token of ahead(spec.pages!, next, page, width, Math.min(needed, room)))
      if (requests < limits.pages) void ask(token);
    place = next;
  }
}
