import type { AudienceOptions } from "../../mask/audience.ts";
import type { EffectOptions } from "../../mask/operation.ts";
import type { Label, None, Operation } from "../../mask/types.ts";
import { invalid, MaskError } from "../../util/errors.ts";
import type { CacheOption } from "../cache-option.ts";
import type { Rows } from "./driver.ts";
import { sqlOperation } from "./operation.ts";
import type { Defaults, OperationSettings, SqlOptions } from "./operation.ts";
import { checkOrder, sortKeys } from "./order.ts";
import { capped } from "./size.ts";
import { parseStatement } from "./statement.ts";
import type { Statement } from "./statement.ts";
import { parseColumns } from "./types.ts";
import type { Column, RowOf, TypeNames } from "./types.ts";

interface StatementOptions<Params extends TypeNames>
  extends Defaults, AudienceOptions<RowOf<NoInfer<Params>>> {
  params?: Params;
  /** In place of the upstream's. */
  labels?: readonly Label[];
}

export interface ReadOptions<Params extends TypeNames, Row>
  extends StatementOptions<Params>, CacheOption {
  /** The columns to return, by their names in the statement's result. */
  row: Row;
  /** More rows are an error. Default: 1,000. */
  maxRows?: number;
}

export interface WriteOptions<Params extends TypeNames, Row>
  extends StatementOptions<Params>, EffectOptions {
  /** A write that would touch more rows changes nothing. */
  maxRows: number;
  /** The columns to return of each touched row. */
  row?: Row;
}

export interface Database {
  readonly options: SqlOptions;
  read<const Row extends TypeNames, const Params extends TypeNames = None>(
    statement: string,
    options: ReadOptions<Params, Row>,
  ): Operation<RowOf<Params>, RowOf<Row>[]>;
  /** Returns one item for each touched row. Touching none is an error with the code `no_rows`. */
  write<const Row extends TypeNames = None, const Params extends TypeNames = None>(
    statement: string,
    options: WriteOptions<Params, Row>,
  ): Operation<RowOf<Params>, RowOf<Row>[]>;
}

interface Prepared extends Statement {
  name: string;
  owner: string;
  settings: OperationSettings;
  columns: Column[];
}

type Input = Record<string, unknown>;

function prepare(
  upstream: SqlOptions,
  source: string,
  own: WriteOptions<TypeNames, TypeNames>,
): Prepared {
  const name = `${upstream.name} ${source.trim().replace(/\s+/g, " ").slice(0, 60)}`;
  const owner = `sql ${name}`;
  if (!Number.isSafeInteger(own.maxRows) || own.maxRows < 1)
    invalid(owner, "`maxRows` must say how many rows it may touch.");
  const settings = { ...upstream, ...own, system: own.system ?? upstream.system ?? {} };
  const params = parseColumns(owner, own.params);
  const statement = parseStatement(
    owner,
    source,
    upstream.driver,
    params,
    Object.keys(settings.system),
  );
  return { ...statement, name, owner, settings, columns: parseColumns(owner, own.row) };
}

function objects(rows: Rows, columns: Column[]): Input[] {
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, at) => [name, row[at]])));
}

function read(
  upstream: SqlOptions,
  source: string,
  own: ReadOptions<TypeNames, TypeNames>,
): Operation<Input> {
  const { driver } = upstream;
  const { maxRows = 1000 } = own;
  const { name, owner, settings, columns, ...statement } = prepare(upstream, source, {
    ...own,
    maxRows,
  });
  if (!/^(select|with)\b/i.test(statement.code))
    invalid(owner, "a read must be a SELECT. Use write().");
  if (columns.length === 0) invalid(owner, "`row` must name a column.");
  const list = columns.map(
    (column, at) => `${driver.exact(column, `q.${driver.name(column.name)}`)} as c${at}`,
  );
  // Neither database lets a subquery write, whatever its text says.
  const limited = `select ${list.join(", ")} from (${statement.text}) as q limit ${maxRows + 1}`;
  const text = capped(driver, limited, columns);
  const { params } = statement;
  const keys = driver.unfit ? sortKeys(statement.text, columns) : [];
  const relies = { statement: text };
  return sqlOperation({ ...settings, relies }, name, "read", async (input: Input, session) => {
    const values = statement.values(input, session.system);
    const rows = await driver.read(session.binding, { text, values, params }, session);
    if (rows.length > maxRows)
      throw new MaskError("too_large", { detail: `${name} gave over ${maxRows} rows.` });
    checkOrder(session.decode(rows, columns), keys);
    return objects(rows, columns);
  });
}

function write(
  upstream: SqlOptions,
  source: string,
  own: WriteOptions<TypeNames, TypeNames>,
): Operation<Input> {
  const { driver } = upstream;
  const { name, owner, settings, columns, ...statement } = prepare(upstream, source, own);
  // WITH, REPLACE and OR FAIL can change rows that the count leaves out.
  if (!/^(insert|update|delete)\b(?!\s+or\s+(replace|fail))/i.test(statement.code))
    invalid(
      owner,
      "a write must start with INSERT, UPDATE or DELETE, and not use OR REPLACE or OR FAIL.",
    );
  if (/\breturning\b/i.test(statement.code)) invalid(owner, "use `row` in place of RETURNING.");
  const { text, params } = statement;
  const query = { text, params, maxRows: own.maxRows, returning: columns };
  const returned = columns.map((column) => driver.name(column.name)).join() || "1";
  const relies = { statement: `${text} returning ${returned}` };
  return sqlOperation({ ...settings, relies }, name, "write", async (input: Input, session) => {
    const values = statement.values(input, session.system);
    const rows = await driver.write(session.binding, { ...query, values }, session);
    return objects(session.decode(rows, columns), columns);
  });
}

/** Describes a database. Its operations are fixed statements with bound parameters. */
export function sql(options: SqlOptions): Database {
  if (!options.driver?.binding)
    invalid(`sql ${options.name}`, 'set `driver` to d1("NAME") or postgres("NAME").');
  return {
    options,
    read: (source, own) => read(options, source, own as never) as never,
    write: (source, own) => write(options, source, own as never) as never,
  };
}
