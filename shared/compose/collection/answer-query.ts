import { fail } from "../../util/errors.ts";
import type { ErrorKind, MaskError } from "../../util/errors.ts";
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
import { missHint, wantedText } from "./miss-hint.ts";
import { readPage } from "./page.ts";
import type { Reading } from "./reading.ts";
import { ownArguments, pageInput, pushedFilters } from "./request.ts";
import type { OwnArguments, Sent } from "./request.ts";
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

// How a source refuses a filter's value that it does not know.
const REFUSED: readonly ErrorKind[] = ["input", "internal", "rejected", "status"];

/** A query that has been checked against the columns. */
interface Plan {
  query: Query;
  tests: Test<Field>[];
  grouped: boolean;
  shown: Field[];
  sorted?: Field;
  own: OwnArguments;
}

interface Answer {
  grid: Grid;
  notes: string[];
}

function planOf(collection: Collection, query: Query, call: QueryCall): Plan {
  const { spec, key } = collection;
  const { columns, filters = [], group_by = [], measures, sort, descending } = query;
  const grouped = group_by.length > 0 || measures !== undefined;
  const tests = [...(spec.where ?? []), ...filters].map((one) => readFilter(collection, one, call));
  const asked = grouped ? [] : [...new Set(columns?.map((name) => findField(collection, name)))];
  const sorted = grouped
    ? undefined
    : sort
      ? sortable(collection, sort)
      : descending
        ? key
        : undefined;
  if (descending && !grouped && !sorted) fail("descending needs sort.");
  const used = [...tests, ...group_by.map((name) => readGroup(collection, name))];
  const own = ownArguments(
    spec.arguments ?? {},
    { input: query, system: call.system },
    used.map(({ field }) => field.name),
  );
  return { query, tests, grouped, shown: asked.length > 0 ? asked : collection.shown, sorted, own };
}

/** What the source is sent, and whether that makes it sort as the query asks. */
function requestOf(
  { spec }: Collection,
  { query, sorted, own }: Plan,
  pushed: Sent,
): { sent: Sent; sorts: boolean; mark: number } {
  const order = sorted?.sort?.[query.descending ? "descending" : "ascending"];
  const sorts = order !== undefined && Object.keys(order).every((path) => !(path in own.settled));
  // What the spec fixes and what the model sets come last, so that no filter can widen them.
  const sent = { ...spec.pages?.size, ...own.sent, ...pushed, ...(sorts && order), ...own.settled };
  const { filters, sort, descending, group_by, measures } = query;
  return { sent, sorts, mark: markOf([sent, filters, sort, descending, group_by, measures]) };
}

async function answerWith(
  collection: Collection,
  plan: Plan,
  pushed: Sent,
  call: QueryCall,
): Promise<Answer> {
  const { spec, key, pages } = collection;
  const { query, tests, grouped, shown, sorted } = plan;
  const { sent, sorts, mark } = requestOf(collection, plan, pushed);
  if (query.cursor && query.cursor[0] !== mark) fail(OTHER_QUERY);
  const notes: string[] = [];
  const cells = new Cells();
  const passes = matcher(tests, cells);
  const miss = missHint(tests, cells);
  let matched = false;
  const reading: Reading = {
    source: {
      spec,
      bytes: call.bytes,
      fetch: async (token) => readPage(await call.read(pageInput(sent, spec.pages, token)), spec),
    },
    cells,
    matches(row) {
      if (passes(row)) return (matched = true);
      if (!matched) miss.see(row);
      return false;
    },
    filtered: tests.length > 0,
    key,
    note: (prompt) => void notes.push(prompt),
  };
  const listing = { shown, limit: query.limit, mark, from: query.cursor?.slice(1), pages };
  const ranks = sorted && !sorts;
  const [grid, { stopped }] = await (grouped
    ? groupRows(reading, listing, collection, query, call.zone)
    : ranks
      ? listSorted(reading, listing, sorted, query.descending ?? false)
      : listInOrder(reading, listing));

  if (stopped) {
    const effect = grouped
      ? "Each figure covers only the rows read, so counts are lower bounds."
      : ranks
        ? "This ranking is partial."
        : "There may be more matches.";
    notes.push(`Not all rows were read: ${stopped}. ${effect}`);
  }
  return { grid, notes: [...notes, ...cells.report(), ...(matched ? [] : miss.hints())] };
}

/**
 * A source may refuse a name that it does not know, or match it only in its own letter case. Then the
 * rows are read without its help, which also finds the names to offer.
 */
async function answerPlan(collection: Collection, plan: Plan, call: QueryCall): Promise<Answer> {
  const { query, tests } = plan;
  const pushed = pushedFilters(tests);
  const plainer = pushedFilters(tests.filter((test) => wantedText(test) === undefined));
  const answer = (sent: Sent): Promise<Answer> => answerWith(collection, plan, sent, call);
  if (Object.keys(plainer).length === Object.keys(pushed).length) return answer(pushed);
  if (query.cursor)
    return answer(query.cursor[0] === requestOf(collection, plan, pushed).mark ? pushed : plainer);
  const first = await answer(pushed).catch((error: MaskError) => {
    const { status = 400 } = error.facts ?? {};
    if (REFUSED.includes(error.kind) && [400, 404, 422].includes(status)) return undefined;
    throw error;
  });
  if (first && (first.grid.total > 0 || first.grid.at_least)) return first;
  const second = await answer(plainer);
  return first && second.grid.total === 0 && second.grid.at_least ? first : second;
}

export async function answerQuery(
  collection: Collection,
  query: Query,
  call: QueryCall,
): Promise<Grid & { only?: string }> {
  const plan = planOf(collection, query, call);
  const { grid, notes } = await answerPlan(collection, plan, call);
  for (const prompt of notes) call.note(prompt);
  const only = plan.own.narrowing.join(", ") || undefined;
  return { ...grid, rows: shortened(grid.rows, grid.columns, call.note), only };
}
