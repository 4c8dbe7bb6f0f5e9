import { createQueryId, DefaultQueryCompiler, expressionBuilder, sql } from "kysely";
import type { SqlBool } from "kysely";
import { fail } from "../../../mask/errors.ts";
import type { Operation } from "../../../mask/operation.ts";
import { bound } from "../driver.ts";
import type { Driver, Rows, Value } from "../driver.ts";
import { sqlOperation } from "../operation.ts";
import type { SqlOptions } from "../operation.ts";
import { boundSystem } from "../statement.ts";
import type { Column } from "../types.ts";
import type { Table } from "./catalog.ts";

// D1's limit. It holds for PostgreSQL too, so that both answer alike.
const MAX_VALUES = 100;
const MAX_STATEMENTS = 200;

/** Collects a query's values. What it returns is the only way from a model's input into SQL. */
export class Bindings {
  readonly values: Value[] = [];
  readonly driver: Driver;
  readonly #uses: string[] = [];

  constructor(driver: Driver) {
    this.driver = driver;
  }

  copy(): Bindings {
    const copy = new Bindings(this.driver);
    copy.values.push(...this.values);
    copy.#uses.push(...this.#uses);
    return copy;
  }

  /** SQL for a value that compares with the column's `order`. */
  comparable(column: Column, value: unknown): string {
    const { driver } = this;
    const place = this.place(bound(driver, column, value), column.kind);
    return driver.comparable(column, driver.cast(column, place));
  }

  place(value: Value, use: string): string {
    const known = this.values.findIndex((one, at) => one === value && this.#uses[at] === use);
    if (known >= 0) return this.driver.placeholder(known + 1);
    if (this.values.length === MAX_VALUES) fail("This holds too many values. Ask with fewer.");
    this.#uses.push(use);
    return this.driver.placeholder(this.values.push(value));
  }
}

/** The parts of a SELECT, made only of the allow-list's names and of placeholders. */
export interface Select {
  table: Table;
  bindings: Bindings;
  columns: (Column & { ref: string })[];
  where: string[];
  groups: string[];
  order: string[];
  limit: number;
}

export function orderBy(expression: string, nullable: boolean, descending = false): string {
  // The databases differ on where nulls go. Saying so when there are none would cost the index.
  return `${expression} ${descending ? "desc" : "asc"}${nullable ? " nulls last" : ""}`;
}

/** A null may stand for a value that the database could not send, so it proves nothing. */
function plainType(driver: Driver, { kind, nullable }: Column): string | undefined {
  return nullable ? undefined : driver.plain[kind];
}

function compile(select: Select, careful: boolean): string {
  const { table, bindings, columns, where, groups, order, limit } = select;
  const { driver } = bindings;
  const exact = columns.map((column) =>
    careful || !plainType(driver, column)
      ? driver.exact(column, driver.checked(column, column.ref))
      : column.ref,
  );
  let query = expressionBuilder<Record<string, never>, never>()
    .selectFrom(sql.raw(table.ref).as("t"))
    .select(exact.map((value, at) => sql.raw(value).as(`c${at}`)))
    .limit(sql.lit(limit));
  for (const condition of where) query = query.where(sql.raw<SqlBool>(`(${condition})`));
  for (const group of groups) query = query.groupBy(sql.raw(group));
  for (const term of order) query = query.orderBy(sql.raw(term));
  return new DefaultQueryCompiler().compileQuery(query.toOperationNode(), createQueryId()).sql;
}

function arrivedPlain(rows: Rows, { columns, bindings }: Select): boolean {
  return columns.every((column, at) => {
    const type = plainType(bindings.driver, column);
    return !type || rows.every((row) => typeof row[at] === type);
  });
}

/** The one way that exploratory masks reach the database: it adds the tenant and the row cap. */
export function selectOperation(options: SqlOptions, maxRows: number): Operation<Select, Rows> {
  const { driver } = options;
  // Values are not in the text, so every page of a list has the same statement.
  const statements = new Map<string, { text: string; careful: boolean }>();
  return sqlOperation(options, `${options.name} explore`, "read", async (select, session) => {
    const { table, bindings, columns, groups, order } = select;
    const tenant = table.tenant.map(
      ([ref, name]) =>
        `${ref} = ${bindings.place(boundSystem(driver, name, session.system[name]), `system ${name}`)}`,
    );
    const where = [...tenant, ...select.where];
    const limit = Math.min(select.limit, maxRows) + 1;
    // No part is empty or holds a NUL, so no two statements have one key.
    const refs = columns.map(({ ref }) => ref);
    const key = [table.name, limit, ...refs, "", ...where, "", ...groups, "", ...order].join("\0");
    const prepare = (careful: boolean): { text: string; careful: boolean } => {
      if (statements.size === MAX_STATEMENTS) statements.clear();
      const statement = { text: compile({ ...select, where, limit }, careful), careful };
      statements.set(key, statement);
      return statement;
    };
    const read = (text: string): Promise<Rows> =>
      driver.read(session.binding, { text, values: bindings.values }, session);
    // Converting each value in SQL is slow, so a statement does it only once one has needed it.
    const { text, careful } = statements.get(key) ?? prepare(false);
    let rows = await read(text);
    if (!careful && !arrivedPlain(rows, select)) rows = await read(prepare(true).text);
    return session.decode(rows, columns);
  });
}
