import { fail } from "../../util/errors.ts";
import { nearest } from "../../util/nearest.ts";
import type { Paging } from "../paging.ts";
import { findField, readGroup, sortable } from "../query/columns.ts";
import type { Allowed } from "../query/columns.ts";
import { markOf, OTHER_QUERY } from "../query/grammar.ts";
import type { Filter } from "../query/grammar.ts";
import { readFilter } from "../query/read-filter.ts";
import type { Asking, Test } from "../query/read-filter.ts";
import { shortened } from "../query/shorten.ts";
import { Cells } from "./cells.ts";
import type { Field, Row } from "./cells.ts";
import { groupRows } from "./group-rows.ts";
import type { Grouping } from "./group-rows.ts";
import { listInOrder, listSorted } from "./list-rows.ts";
import type { Grid, Position } from "./list-rows.ts";
import { matcher } from "./match.ts";
import { readPage } from "./page.ts";
import type { Reading } from "./reading.ts";
import { nested, ownArguments, pushedFilters } from "./request.ts";
import { firstToken } from "./scan.ts";
import type { CollectionSpec } from "./spec.ts";

export interface Collection extends Allowed<Field> {
  spec: CollectionSpec;
  shown: Field[];
  key?: Field;
  pages: Paging<Position>;
}

export type Query = Row &
  Grouping & { columns?: string[]; filters?: Filter[]; limit: number; cursor?: Position };

export interface QueryCall extends Asking {
  system: Row;
  read: (input: Row) => Promise<unknown>;
  bytes: () => number;
}

const MAX_KNOWN_VALUES = 500;

/** Collects the values of the columns that a filter wants a whole text in, to offer after a miss. */
function missHint(
  tests: Test<Field>[],
  cells: Cells,
): { see: (row: Row) => void; hints: () => string[] } {
  const wanted = tests.flatMap((test) => {
    const { field, op } = test;
    const [operand] = "operands" in test && op === "eq" ? test.operands : [];
    const text =
      "text" in test ? field.list && test.text : operand && !operand.span && String(operand.value);
    return field.kind === "text" && text ? { field, text, values: new Set<string>() } : [];
  });
  return {
    see(row) {
      for (const { field, values } of wanted)
        for (const value of values.size < MAX_KNOWN_VALUES ? [cells.read(field, row)].flat() : [])
          if (value) values.add((value as string).slice(0, 64));
    },
    hints: () =>
      wanted
        .filter(({ text, values }) => values.size > 0 && !values.has(text))
        .map(
          ({ field, text, values }) =>
            `Values of ${field.name} like ${JSON.stringify(text)}: ${nearest(values, text).join(", ")}.`,
        ),
  };
}

export async function answerQuery(
  collection: Collection,
  query: Query,
  call: QueryCall,
): Promise<Grid & { only?: string }> {
  const { spec, key, pages } = collection;
  const {
    columns,
    filters = [],
    group_by,
    measures,
    sort,
    descending = false,
    limit,
    cursor,
  } = query;
  const { note } = call;
  const grouped = Boolean(group_by?.length) || measures !== undefined;
  const tests = filters.map((filter) => readFilter(collection, filter, call));
  const shown =
    columns?.length && !grouped
      ? [...new Set(columns.map((name) => findField(collection, name)))]
      : collection.shown;
  const sorted = grouped
    ? undefined
    : sort
      ? sortable(collection, sort)
      : descending
        ? key
        : undefined;
  if (descending && !grouped && !sorted) fail("descending needs sort.");
  const pushedSort = sorted?.sort?.[descending ? "descending" : "ascending"];

  const used = [...tests, ...(group_by ?? []).map((name) => readGroup(collection, name))];
  const own = ownArguments(
    spec.arguments ?? {},
    { input: query, system: call.system },
    used.map(({ field }) => field.name),
  );
  // The spec's and the model's own arguments come last, so that no filter can widen them.
  const pushed = pushedFilters(tests);
  const given = Object.entries(own.sent).filter(
    ([path, value]) =>
      value !== undefined && !(path in pushed && value === spec.arguments![path]!.all),
  );
  const sent = { ...spec.pages?.size, ...pushed, ...pushedSort, ...Object.fromEntries(given) };
  const mark = markOf([sent, filters, sort, query.descending, group_by, measures]);
  if (cursor && cursor[0] !== mark) fail(OTHER_QUERY);

  const cells = new Cells();
  const passes = matcher(tests, cells);
  const miss = missHint(tests, cells);
  let matched = false;
  const reading: Reading = {
    source: {
      spec,
      bytes: call.bytes,
      async fetch(token = firstToken(spec.pages)) {
        const input = nested(spec.pages ? { ...sent, [spec.pages.argument]: token } : sent);
        return readPage(await call.read(input), spec);
      },
    },
    cells,
    matches(row) {
      if (passes(row)) return (matched = true);
      if (!matched) miss.see(row);
      return false;
    },
    filtered: tests.length > 0,
    key,
    note,
  };
  const listing = { shown, limit, mark, from: cursor?.slice(1), pages };
  const ranks = sorted && !pushedSort;
  const [grid, { stopped }] = await (grouped
    ? groupRows(reading, listing, collection, query, call.zone)
    : ranks
      ? listSorted(reading, listing, sorted, descending)
      : listInOrder(reading, listing));

  if (stopped) {
    const effect = grouped
      ? "Each figure covers only the rows read, so counts are lower bounds."
      : ranks
        ? "This ranking is partial."
        : "There may be more matches.";
    note(`Not all rows were read: ${stopped}. ${effect}`);
  }
  for (const prompt of [...cells.report(), ...(matched ? [] : miss.hints())]) note(prompt);
  const only = own.narrowing.join(", ") || undefined;
  return { ...grid, rows: shortened(grid.rows, grid.columns, note), only };
}
