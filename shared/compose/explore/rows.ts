import type * as v from "valibot";
import type { Rows } from "../../upstreams/sql/driver.ts";
import { fail } from "../../util/errors.ts";
import type { Paging } from "../paging.ts";
import { findField, sortable } from "../query/columns.ts";
import { markOf, OTHER_QUERY, Scalars } from "../query/grammar.ts";
import { shortened } from "../query/shorten.ts";
import type { Field } from "./table.ts";
import type { Context } from "./context.ts";
import { indexed } from "./filters.ts";
import type { Found } from "./query.ts";
import { orderBy } from "./select.ts";
import type { Condition, Select } from "./select.ts";

/** A mark of the query, then the last row's values in the sorted columns. */
export const Position = Scalars;
export type Position = v.InferOutput<typeof Position>;

export interface RowsInput {
  columns?: string[];
  sort?: string;
  descending?: boolean;
  limit: number;
  cursor?: Position;
}

export interface RowsResult {
  columns: string[];
  rows: Rows;
  has_more: boolean;
  next_cursor?: string;
}

/** The rows after a position. Only the first column can be null, and nulls come last. */
function after(order: Field[], values: Position, sign: string, context: Context): string {
  const [first, ...rest] = order as [Field, ...Field[]];
  if (first.nullable && values[0] === null)
    return `${first.order} is null and ${after(rest, values.slice(1), sign, context)}`;
  const places = order.map((field, at) => context.bindings.comparable(field, values[at]));
  const beyond = `(${order.map((field) => field.order).join(", ")}) ${sign} (${places.join(", ")})`;
  // SQLite seeks an index on an expression only for a plain comparison.
  const seek =
    rest.length > 0 || first.coarse
      ? `${indexed(first, `${sign}=`, values[0], context.bindings)} and ${beyond}`
      : beyond;
  return first.nullable ? `${seek} or ${first.order} is null` : seek;
}

/** One page. It seeks to the cursor and skips no rows, so a deep page costs as much as the first. */
export async function findPage(
  input: RowsInput,
  where: Condition[],
  context: Context,
  pages: Paging<Position>,
  run: (select: Select) => Promise<Found>,
): Promise<RowsResult> {
  const { table, bindings } = context;
  const { sort, descending = false, cursor } = input;
  const shown = input.columns?.length
    ? [...new Set(input.columns.map((name) => findField(table, name)))]
    : table.own;
  const order = sort ? [...new Set([sortable(table, sort), ...table.key])] : table.key;
  const columns = [...new Set([...shown, ...order])];

  const query = markOf([
    table.name,
    sort,
    descending,
    where.map(({ test }) => test),
    bindings.values,
  ]);
  if (cursor && (cursor[0] !== query || cursor.length !== order.length + 1)) fail(OTHER_QUERY);
  const select = { table, columns, groups: [] };
  // Each statement has its own, as a database refuses values that the text does not use.
  const seeking = { ...context, bindings: bindings.copy() };
  const { rows, limit } = await run({
    ...select,
    bindings: seeking.bindings,
    // The cursor goes first: of two bounds on one column, SQLite seeks to the first.
    where: cursor
      ? [{ test: after(order, cursor.slice(1), descending ? "<" : ">", seeking) }, ...where]
      : where,
    // The first page looks at every row that a later one could pass over.
    compared: cursor ? undefined : order,
    order: order.flatMap(({ coarse, order, nullable }) =>
      (coarse ? [coarse, order] : [order]).map((form) => orderBy(form, nullable, descending)),
    ),
    limit: input.limit,
  });
  const sorted = order.map((field) => columns.indexOf(field));
  const position = (last: unknown[]): Position => [
    query,
    ...(sorted.map((at) => last[at]) as Position),
  ];
  const { items, has_more, next_cursor } = pages.page(rows, limit, position);

  // The allow-list may be wrong, and a seek passes over both a cursor's twin and a null.
  if (has_more && sorted.every((at) => rows[items.length]![at] === items.at(-1)![at]))
    fail(
      `Two rows of ${table.name} have the same key (${table.key.map(({ name }) => name).join(", ")}), so paging would skip one. Filter until one page holds all, and tell the user.`,
    );
  // One query for each column, since no index serves an OR of them.
  for (const field of cursor && !has_more ? order.filter(({ nullable }) => !nullable) : []) {
    const isNull = [...where, { test: `${field.coarse ?? field.order} is null` }];
    // Reading such a row mostly fails by itself, with the cause.
    const passed = await run({ ...select, bindings, where: isNull, order: [], limit: 0 });
    if (passed.rows.length > 0)
      fail(`Paging skipped rows that cannot be sorted by ${field.name}. Tell the user.`);
  }
  const names = shown.map(({ name }) => name);
  const visible =
    columns.length > shown.length ? items.map((row) => row.slice(0, shown.length)) : items;
  return { columns: names, rows: shortened(visible, names, context.note), has_more, next_cursor };
}
