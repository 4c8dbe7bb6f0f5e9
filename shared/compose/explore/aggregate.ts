import * as v from "valibot";
import { fail } from "../../util/errors.ts";
import { readMeasure, settled } from "../query/columns.ts";
import { GroupBy, Measures } from "../query/grammar.ts";
import type { Measure } from "../query/grammar.ts";
import { shortened } from "../query/shorten.ts";
import type { Context } from "./context.ts";
import { readGroups } from "./groups.ts";
import { anyMember } from "./lists.ts";
import type { Found } from "./query.ts";
import type { RowsResult } from "./rows.ts";
import { orderBy } from "./select.ts";
import type { Condition, Select } from "./select.ts";

export const AGGREGATE = {
  measures: v.optional(Measures, [{ fn: "count" }]),
  group_by: v.optional(v.pipe(GroupBy, v.description("Columns"))),
  order: v.optional(
    v.pipe(
      v.picklist(["largest", "smallest", "group"]),
      v.description("By the first measure, or by group"),
    ),
    "largest",
  ),
};
type Input = v.InferOutput<v.ObjectSchema<typeof AGGREGATE, undefined>> & { limit: number };

/** One column of the result, worked out from one or two of the query's. */
interface Output {
  name: string;
  parts: Select["columns"];
  order: string;
  value?: (parts: unknown[]) => unknown;
}

function count(name: string, of: string): Output {
  const ref = `count(${of})`;
  return { name, order: ref, parts: [{ name, ref, kind: "integer", scale: 0, nullable: false }] };
}

function measure(given: Measure, { table, bindings: { driver } }: Context): Output {
  const { name, fn, field } = readMeasure(table, given);
  if (!field) return count(name, "*");
  const { kind } = field;
  if (field.list) return count(name, `case when ${anyMember(driver, field)} then 1 end`);
  // A decimal's `order` is what checks its stored form.
  if (fn === "count") return count(name, kind === "decimal" ? field.order : field.ref);
  if (fn === "count_distinct") return count(name, `distinct ${field.order}`);
  const adds = fn === "sum" || fn === "avg";
  if (adds && field.origin) {
    const parent = field.origin.join.parent.name;
    fail(
      `${name} would count a row of ${parent} once for each of its rows in ${table.name}. Aggregate the table ${parent}.`,
    );
  }

  const order = adds
    ? `sum(${driver.addend?.(field, field.order) ?? field.order})`
    : `${fn}(${field.order})`;
  const part = { ...field, nullable: true, ref: driver.restore(field, order) };
  if (!adds) return { name, order, parts: [part] };
  // A sum of integers can pass 2^53.
  if (kind === "integer") part.kind = "bigint";
  if (fn === "sum") {
    const value = ([sum]: unknown[]): unknown => {
      if (sum !== null && kind === "real") return settled(sum as number);
      return sum !== null && kind === "integer" && Number.isSafeInteger(Number(sum))
        ? Number(sum)
        : sum;
    };
    return { name, order, parts: [part], value };
  }
  // Each database's own avg() has another type and precision.
  const counted = count(name, field.ref);
  return {
    name,
    order: `cast(${order} as double precision) / nullif(${counted.order}, 0)`,
    parts: [part, ...counted.parts],
    value([sum, rows]) {
      if (sum === null) return null;
      const mean = Number(sum) / Number(rows);
      return kind === "real" ? settled(mean) : mean;
    },
  };
}

export async function aggregate(
  input: Input,
  where: Condition[],
  context: Context,
  run: (select: Select) => Promise<Found>,
): Promise<RowsResult> {
  const { table, bindings, note } = context;
  const grouped = await readGroups(input.group_by, where, context, run);
  const groups = grouped.map(({ name, order, part, period }): Output => {
    const month = ([day]: unknown[]): unknown => (day as string | null)?.slice(0, 7) ?? null;
    return { name, order, parts: [part], value: period === "month" ? month : undefined };
  });
  const measures = input.measures.map((each) => measure(each, context));
  const outputs = [...groups, ...measures];
  const ranked = groups.length > 0 && input.order !== "group";
  const measured = input.measures.flatMap(({ column }) =>
    table.fields.filter(({ name }) => name === column),
  );
  const { rows: found, limit } = await run({
    table,
    bindings,
    columns: outputs.flatMap(({ parts }) => parts),
    where,
    compared: [...grouped.map(({ field }) => field), ...measured],
    scans: true,
    spread: grouped.flatMap(({ spread }) => spread || []).join(" "),
    groups: groups.map(({ order }) => order),
    order: [
      ...(ranked ? [orderBy(measures[0]!.order, true, input.order === "largest")] : []),
      ...grouped.map(({ order, part }) => orderBy(order, part.nullable)),
    ],
    limit: input.limit,
  });
  const rows = found.slice(0, limit).map((row) =>
    outputs.map(({ parts, value }) => {
      const own = row.splice(0, parts.length);
      return value ? value(own) : own[0];
    }),
  );
  const has_more = found.length > limit;
  const remedy = limit < input.limit ? "Add filters" : "Raise limit, or add filters";
  if (has_more) note(`There are more groups. ${remedy}.`);
  if (grouped.some(({ spread }) => spread)) note("A row counts once for each member of a list.");
  const columns = outputs.map(({ name }) => name);
  return { columns, rows: shortened(rows, columns, note), has_more };
}
