import { formOf } from "../../upstreams/sql/values.ts";
import { fail } from "../../util/errors.ts";
import { readGroup, readMeasure, settled } from "../query/columns.ts";
import type { Allowed, Period } from "../query/columns.ts";
import { OTHER_QUERY } from "../query/grammar.ts";
import type { Measure } from "../query/grammar.ts";
import { compare, orderOf } from "./cells.ts";
import type { Field, Order } from "./cells.ts";
import type { Grid, Listing } from "./list-rows.ts";
import { eachMatch } from "./reading.ts";
import type { Matches, Reading } from "./reading.ts";

export interface Grouping {
  group_by?: string[];
  measures?: Measure[];
  sort?: string;
  descending?: boolean;
}

/** One measure of one group. */
interface Tally {
  add(value: unknown): void;
  result(): [value: unknown, order: Order | null];
}

// Lists multiply a row's groups, so the limit on rows does not bound them.
const MAX_GROUPS = 50_000;
const DAY_MS = 86_400_000;

function tally(fn: Measure["fn"], field?: Field): Tally {
  let [count, real, exact] = [0, 0, 0n];
  let best: [unknown, Order | null] = [null, null];
  const distinct = fn === "count_distinct" ? new Set<unknown>() : undefined;
  return {
    add(value) {
      if (value === null || (field?.list && (value as unknown[]).length === 0)) return;
      count++;
      if (fn === "count") return;
      const order = orderOf(field!, value);
      if (distinct) distinct.add(order);
      else if (fn === "min" || fn === "max")
        best = compare(order, best[1], fn === "max") < 0 ? [value, order] : best;
      else if (field!.kind === "real") real += order as number;
      else exact += BigInt(order);
    },
    result() {
      const same = (value: number): [number, number] => [value, value];
      if (fn.startsWith("count")) return same(distinct ? distinct.size : count);
      if (count === 0 || fn === "min" || fn === "max") return best;
      const { kind, scale } = field!;
      if (kind === "real") return same(settled(fn === "sum" ? real : real / count));
      const sum = formOf({ kind: "decimal", scale }, `${exact}e-${scale}`) as string;
      if (fn === "avg") return same(Number(sum) / count);
      return [kind === "integer" && Number.isSafeInteger(Number(sum)) ? Number(sum) : sum, exact];
    },
  };
}

/** Names a time's period in a zone: by its month, its day, or the Monday of its week. */
function periodNamer(period: Period, zone: string): (time: string) => string {
  // Sweden writes dates as ISO does.
  const days = zone === "UTC" ? undefined : new Intl.DateTimeFormat("sv", { timeZone: zone });
  return (time) => {
    const day =
      days && time.length > 10 ? days.format(new Date(time)).padStart(10, "0") : time.slice(0, 10);
    if (period !== "week") return period === "day" ? day : day.slice(0, 7);
    const date = new Date(day);
    return new Date(+date - ((date.getUTCDay() + 6) % 7) * DAY_MS).toJSON().slice(0, 10);
  };
}

export async function groupRows(
  reading: Reading,
  { limit, mark, from = [0], pages }: Listing,
  table: Allowed<Field>,
  { group_by = [], measures: given = [{ fn: "count" }], sort, descending }: Grouping,
  zone: string,
): Promise<[Grid, Matches]> {
  const { cells, note } = reading;
  const groups = [...new Set(group_by)].map((name) => {
    const { field, period } = readGroup(table, name);
    return { name, field, period: period && periodNamer(period, zone) };
  });
  const measures = given.map((measure) => readMeasure(table, measure));
  const columns = [...groups, ...measures].map(({ name }) => name);
  const first = sort === undefined ? groups.length : columns.indexOf(sort);
  if (first < 0) fail(`Groups can be sorted by ${columns.join(" or ")}.`);
  const [skip] = from;
  if (typeof skip !== "number" || !(skip >= 0)) fail(OTHER_QUERY);

  const most = Math.floor(MAX_GROUPS / measures.length);
  const found = new Map<string, { values: unknown[]; tallies: Tally[] }>();
  const talliesOf = (values: unknown[]): Tally[] => {
    const id = JSON.stringify(values);
    if (!found.has(id)) {
      if (found.size >= most) fail(`There are over ${most} groups. Group by less, or add filters.`);
      found.set(id, { values, tallies: measures.map(({ fn, field }) => tally(fn, field)) });
    }
    return found.get(id)!.tallies;
  };
  if (groups.length === 0) talliesOf([]);
  const matches = await eachMatch(reading, (row) => {
    const keys = groups.reduce<unknown[][]>(
      (starts, { field, period }) => {
        const members = [cells.read(field, row)]
          .flat()
          .map((one) => (period && one !== null ? period(one as string) : one));
        const values = members.length > 0 ? [...new Set(members)] : [null];
        if (starts.length * values.length > MAX_GROUPS)
          fail("A row is in too many groups. Group by fewer lists.");
        return starts.flatMap((start) => values.map((value) => [...start, value]));
      },
      [[]],
    );
    const measured = measures.map(({ field }) => (field ? cells.read(field, row) : row));
    for (const key of keys) talliesOf(key).forEach((one, at) => one.add(measured[at]));
  });

  const ranked = [...found.values()].map(({ values, tallies }) => [
    ...values.map((value, at): [unknown, Order | null] => {
      const { field, period } = groups[at]!;
      return [value, value === null || period ? (value as string | null) : orderOf(field, value)];
    }),
    ...tallies.map((one) => one.result()),
  ]);
  // The largest first, unless the sort says otherwise; then by group.
  const down = descending ?? first >= groups.length;
  ranked.sort((a, b) =>
    groups.reduce(
      (order, _, at) => order || compare(a[at]![1], b[at]![1]),
      compare(a[first]![1], b[first]![1], down),
    ),
  );
  if (groups.some(({ field }) => field.list)) note("A row counts once for each member of a list.");
  const rows = ranked.slice(skip, skip + limit + 1).map((row) => row.map(([value]) => value));
  const { items, ...paging } = pages.page(rows, limit, (last) => [
    mark,
    skip + rows.indexOf(last) + 1,
  ]);
  const total = { total: matches.count, ...(!matches.complete && { at_least: true }) };
  const count = groups.length > 0 && { groups: ranked.length };
  return [{ columns, rows: items, ...total, ...count, ...paging }, matches];
}
