import type * as v from "valibot";
import { fail } from "../../util/errors.ts";
import type { Paging } from "../paging.ts";
import { OTHER_QUERY } from "../query/grammar.ts";
import type { Scalars } from "../query/grammar.ts";
import { compare, orderOf, typed } from "./cells.ts";
import type { Field, Order, Row } from "./cells.ts";
import type { Token } from "./page.ts";
import { eachMatch } from "./reading.ts";
import type { Matches, Reading } from "./reading.ts";

const MAX_SORTED_TEXT = 300;

/** A mark of the query, and then where to go on. */
export type Position = v.InferOutput<typeof Scalars>;

export interface Listing {
  shown: Field[];
  limit: number;
  mark: number;
  /** A cursor's position, without its mark. */
  from?: Position;
  pages: Paging<Position>;
}

export interface Grid {
  columns: string[];
  rows: unknown[][];
  /** The rows that match, on all pages. */
  total: number;
  /** The groups that those rows make, on all pages. */
  groups?: number;
  /** Not all rows were read, so `total` is a lower bound. */
  at_least?: boolean;
  has_more: boolean;
  next_cursor?: string;
}

interface Found {
  row: Row;
  /** Where the rows after it start. */
  after: Position;
}

function gridOf(
  { cells }: Reading,
  { shown, limit, mark, pages }: Listing,
  found: Found[],
  rest?: Position,
): Omit<Grid, "total"> {
  const rows = found.map(({ row }) => shown.map((field) => cells.read(field, row)));
  // A scan that stopped short has a next page, though it has no row for it.
  const goesOn = rest && rows.length <= limit;
  const { items, ...paging } = pages.page(
    goesOn ? [...rows, []] : rows,
    Math.min(limit, rows.length),
    (last) => [mark, ...(goesOn && last === rows.at(-1) ? rest : found[rows.indexOf(last)]!.after)],
  );
  return { columns: shown.map(({ name }) => name), rows: items, ...paging };
}

const isCount = (value: unknown): value is number =>
  Number.isSafeInteger(value) && Number(value) >= 0;

/** Rows in the source's own order. Only a filter needs all pages, for its total. */
export async function listInOrder(reading: Reading, listing: Listing): Promise<[Grid, Matches]> {
  const { limit, from = [null, 0, 0, 0] } = listing;
  const [token, before, skip, earlier, known] = from;
  if (!isCount(before) || !isCount(skip) || !isCount(earlier) || typeof token === "boolean")
    fail(OTHER_QUERY);
  const numbered = /^(page|offset)$/.test(reading.source.spec.pages?.by ?? "");
  if (numbered && token !== null && !isCount(token)) fail(OTHER_QUERY);
  const found: Found[] = [];
  const matches = await eachMatch(
    reading,
    (row, place, index) => {
      if (found.length > limit) return;
      const after = [place.token ?? null, place.before, index + 1, earlier + found.length + 1];
      found.push({ row, after });
    },
    {
      start: { token: (token ?? undefined) as Token | undefined, before },
      skip,
      // A later page takes the total from its cursor, and so needs no more than its own rows.
      wanted: reading.filtered && !isCount(known) ? Infinity : limit + 1,
    },
  );
  const { count, complete, rest, stopped } = matches;
  const counted = earlier + count;
  const stated = isCount(known) ? known : reading.filtered ? undefined : matches.total;
  const exact = complete
    ? counted
    : rest && stated !== undefined && stated >= counted
      ? stated
      : undefined;
  if (reading.filtered && exact !== undefined) for (const { after } of found) after.push(exact);
  const onward = rest && stopped ? [rest.token!, rest.before, 0, counted] : undefined;
  const grid = gridOf(reading, listing, found, onward);
  return [
    { ...grid, total: exact ?? counted, ...(exact === undefined && { at_least: true }) },
    matches,
  ];
}

/** A cursor holds it, so a long text counts only by its start. */
const sortValue = (value: unknown): unknown =>
  typeof value === "string" ? value.slice(0, MAX_SORTED_TEXT) : value;

/** The first rows by a column. Ties go by the key, or else by the source's order. */
export async function listSorted(
  reading: Reading,
  listing: Listing,
  sort: Field,
  descending: boolean,
): Promise<[Grid, Matches]> {
  const { cells, key } = reading;
  const { limit, from } = listing;
  const fields = key ? [sort, key] : [sort];
  const ordersOf = (values: Position): (Order | null)[] =>
    values.map((value, at) =>
      value === null || !fields[at] ? (value as number | null) : orderOf(fields[at], value),
    );
  const between = (a: (Order | null)[], b: (Order | null)[]): number => {
    const at = a.findIndex((order, index) => order !== b[index]);
    return at < 0 ? 0 : compare(a[at]!, b[at]!, descending && at < fields.length);
  };
  const fits = (value: unknown, at: number): boolean =>
    fields[at] ? typed(fields[at], value) === value : isCount(value);
  if (from && (from.length !== fields.length + 1 || !from.every(fits))) fail(OTHER_QUERY);
  const start = from && ordersOf(from);

  // Only the rows that could still be on the page are kept.
  const best: (Found & { orders: (Order | null)[] })[] = [];
  const matches = await eachMatch(reading, (row, place, index) => {
    const values = fields.map((field) => sortValue(cells.read(field, row)));
    const after = [...values, key && values[1] !== null ? 0 : place.before + index] as Position;
    const orders = ordersOf(after);
    if (start && between(orders, start) <= 0) return;
    const at = best.findLastIndex((other) => between(other.orders, orders) <= 0) + 1;
    if (at > limit) return;
    best.splice(at, 0, { row, after, orders });
    best.length = Math.min(best.length, limit + 1);
  });
  const grid = gridOf(reading, listing, best);
  return [{ ...grid, total: matches.count, ...(!matches.complete && { at_least: true }) }, matches];
}
