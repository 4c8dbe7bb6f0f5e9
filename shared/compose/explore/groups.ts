import type { Span } from "../../upstreams/sql/driver.ts";
import { fail } from "../../util/errors.ts";
import { readGroup } from "../query/columns.ts";
import type { Period } from "../query/columns.ts";
import type { Context } from "./context.ts";
import { membersOf } from "./lists.ts";
import type { Found } from "./query.ts";
import type { Condition, Select } from "./select.ts";
import type { Field } from "./table.ts";
import { offsetIn } from "./zone-offsets.ts";

// Each year adds its changes of offset to the statement, whose length D1 limits.
const MAX_YEARS = 100;

export interface Group {
  name: string;
  field: Field;
  period?: Period;
  /** What the query groups and sorts by, and what it returns of that. */
  order: string;
  part: Select["columns"][number];
  /** Gives a row for each member of a list. */
  spread?: string;
}

interface Asked {
  field: Field;
  span?: Span;
  /** The years that a time can be in. Without them it is taken in UTC. */
  years?: number[];
}

function grouping(
  { field, span, years }: Asked,
  alias: string,
  { bindings: { driver }, zone }: Context,
): Pick<Group, "order" | "part" | "spread"> {
  const { member, from } = field.list ? membersOf(driver, field) : { member: field, from: "" };
  const offset = years ? offsetIn(zone, years, driver.seconds(member.ref)) : "0";
  const value = span ? driver.firstDay(span, member, member.ref, offset) : member.order;
  const order = from ? `${alias}.value` : value;
  const type = {
    ...member,
    nullable: field.nullable || Boolean(from),
    kind: span ? "date" : field.kind,
  } as const;
  return {
    order,
    part: { ...type, ref: driver.restore(type, order) },
    spread: from && `left join ${driver.spread(value, from)} as ${alias} on true`,
  };
}

async function yearsOf(
  field: Field,
  where: Condition[],
  context: Context,
  run: (select: Select) => Promise<Found>,
): Promise<number[]> {
  const { order, part, spread } = grouping({ field, span: "year" }, "g", context);
  const { rows } = await run({
    table: context.table,
    bindings: context.bindings.copy(),
    columns: [part],
    where,
    compared: [field],
    scans: true,
    spread,
    groups: [order],
    order: [],
    limit: MAX_YEARS,
    maxRows: MAX_YEARS,
  });
  const days = rows.flat().filter((day) => day !== null) as string[];
  if (rows.length > MAX_YEARS) fail(`${field.name} has times in too many years. Filter by it.`);
  // A row may be added before the next query.
  return [...days.map((day) => parseInt(day)), new Date().getUTCFullYear()];
}

/** Reads `group_by`. A period of times outside UTC takes a query, for the years whose offsets matter. */
export async function readGroups(
  names: string[] = [],
  where: Condition[],
  context: Context,
  run: (select: Select) => Promise<Found>,
): Promise<Group[]> {
  const asked = [...new Set(names)].map((name) => readGroup(context.table, name));
  const years = new Map<Field, number[]>();
  for (const { field, period } of asked)
    if (period && field.kind === "timestamp" && context.zone !== "UTC" && !years.has(field))
      years.set(field, await yearsOf(field, where, context, run));
  return asked.map((group, at) => {
    const { field, period } = group;
    return {
      ...group,
      ...grouping({ field, span: period, years: period && years.get(field) }, `g${at}`, context),
    };
  });
}
