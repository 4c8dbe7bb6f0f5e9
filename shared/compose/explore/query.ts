import type { Operation } from "../../mask/types.ts";
import type { Rows } from "../../upstreams/sql/driver.ts";
import { sqlOperation } from "../../upstreams/sql/operation.ts";
import type { SqlOptions } from "../../upstreams/sql/operation.ts";
import { boundSystem } from "../../upstreams/sql/statement.ts";
import { boundedCache } from "../../util/bounded-cache.ts";
import { isCut } from "../query/shorten.ts";
import { checkedFields } from "./check-forms.ts";
import { compile, plainType } from "./compile.ts";
import { TOO_LONG } from "./select.ts";
import type { Select } from "./select.ts";
import { sourceOf, tenantTests } from "./source.ts";

const MAX_STATEMENTS = 200;

export interface Found {
  /** Up to `limit + 1`: the extra one shows that there is more. */
  rows: Rows;
  /** Less than was asked for, if the rows are large. */
  limit: number;
}

function arrivedWhole(rows: Rows, { columns, bindings }: Select): boolean {
  return columns.every((column, at) => {
    const type = plainType(bindings.driver, column);
    return rows.every((row) => (!type || typeof row[at] === type) && row[at] !== TOO_LONG);
  });
}

/** The one way that exploratory masks reach the database: it adds the tenant and the caps. */
export function selectOperation(options: SqlOptions, maxRows: number): Operation<Select, Found> {
  const { driver } = options;
  // Values are not in the text, so every page of a list has the same statement.
  const statements = boundedCache<{ text: string; careful: boolean }>(MAX_STATEMENTS);
  return sqlOperation(options, `${options.name} explore`, "read", async (select, session) => {
    const { table, bindings, columns, groups, order } = select;
    // PostgreSQL gives a parameter one type, and the tables' tenant columns may differ.
    const place = (name: string, column: string): string =>
      bindings.place(boundSystem(driver, name, session.system[name]), `system ${name} ${column}`);
    const scope = { driver, place };
    const where = [...tenantTests(table, scope).map((test) => ({ test })), ...select.where];
    const { source, shape } = sourceOf(select, scope);
    const limit = Math.min(select.limit, select.maxRows ?? maxRows);
    const checked = checkedFields(select);
    const refs = [columns, checked].map((list) => list.map(({ ref }) => ref));
    const tests = where.map(({ test }) => test);
    // No part holds a NUL or a tab, so no two statements have one key.
    const key = [[table.name, source, select.spread, limit], ...refs, tests, groups, order]
      .map((parts) => parts.join("\0"))
      .join("\t");
    const prepare = (careful: boolean): { text: string; careful: boolean } => {
      const statement = {
        text: compile({ ...select, source, where, limit: limit + 1 }, careful),
        careful,
      };
      statements.set(key, statement);
      return statement;
    };
    const compared = { from: `${shape} as t`, columns: checked };
    const read = (text: string): Promise<Rows> =>
      driver.read(session.binding, { text, values: bindings.values, compared }, session);

    // The careful form is slow, so a statement takes it only once it has needed it.
    const { text, careful } = statements.get(key) ?? prepare(false);
    let rows = await read(text);
    if (!careful && arrivedWhole(rows, select))
      return { rows: session.decode(rows, columns), limit };
    if (!careful) rows = await read(prepare(true).text);
    const full = rows.map((row) => row.pop()).includes(1);
    return { rows: session.decode(rows, columns, isCut), limit: full ? rows.length - 1 : limit };
  });
}
