import type { TransactionSql } from "postgres";
import type { CatalogColumn, CatalogTable, ForeignKey } from "./catalog.ts";
import { allowedBy, postgresType } from "./postgres-types.ts";
import type { PostgresType } from "./postgres-types.ts";

const TYPES = `select t.oid::int8 as id, t.typname as name, t.typbasetype::int8 as base,
  t.typtypmod as modifier, t.typnotnull as "notNull",
  case when t.typcategory = 'A' then t.typelem::int8 else 0 end as member,
  (select json_agg(enumlabel order by enumsortorder) from pg_enum where enumtypid = t.oid) as labels,
  (select json_agg(pg_get_constraintdef(oid)) from pg_constraint where contypid = t.oid) as checks
from pg_type t`;

const namesOf = (table: string, numbers: string): string =>
  `(select json_agg(a.attname order by k.at) from unnest(${numbers}) with ordinality as k(number, at)
    join pg_attribute a on a.attrelid = ${table} and a.attnum = k.number)`;

const COLUMNS = `select a.attname as name, a.atttypid::int8 as "typeId", a.atttypmod as modifier,
  format_type(a.atttypid, a.atttypmod) as declared, a.attnotnull as "notNull",
  has_schema_privilege(n.oid, 'USAGE') and has_column_privilege(c.oid, a.attnum, 'SELECT') as readable,
  col_description(c.oid, a.attnum) as comment,
  (select json_agg(pg_get_constraintdef(oid)) from pg_constraint
    where conrelid = c.oid and contype = 'c' and convalidated and conkey = array[a.attnum]) as checks
from pg_attribute a where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped order by a.attnum`;

// An index on an expression, or on some of the rows, makes no key. INCLUDE columns come last.
const UNIQUE = `select ${namesOf("c.oid", "(i.indkey::int2[])[0:i.indnkeyatts - 1]")} as columns
from pg_index i where i.indrelid = c.oid and i.indisunique and i.indisvalid
  and i.indpred is null and i.indexprs is null order by not i.indisprimary, i.indnkeyatts, i.indexrelid`;

// A key to a partitioned table is repeated for each partition.
const FOREIGN_KEYS = `select f.confrelid::int8 as "tableId", f.confdeltype = 'c' as cascades,
  ${namesOf("f.conrelid", "f.conkey")} as columns, ${namesOf("f.confrelid", "f.confkey")} as references
from pg_constraint f where f.conrelid = c.oid and f.contype = 'f' and f.conparentid = 0 order by f.conkey`;

const list = (query: string): string => `(select coalesce(json_agg(q), '[]') from (${query}) as q)`;

const TABLES = `select c.oid::int8 as id, n.nspname as schema, c.relname as "bareName",
  pg_table_is_visible(c.oid) as visible, c.relrowsecurity as "rowSecurity",
  case when c.relispartition or exists (select from pg_depend
      where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e') then 'internal'
    when c.relkind in ('r', 'p') then 'table' else 'view' end as kind,
  obj_description(c.oid, 'pg_class') as comment, ${list(COLUMNS)} as columns,
  ${list(UNIQUE)} as unique, ${list(FOREIGN_KEYS)} as "foreignKeys"
from pg_class c join pg_namespace n on n.oid = c.relnamespace
where c.relkind in ('r', 'p', 'v', 'm', 'f') and n.nspname !~ '^(pg_|information_schema$)'
order by n.nspname <> 'public', n.nspname, c.relname`;

interface ColumnRow extends Pick<CatalogColumn, "name" | "declared" | "readable" | "comment"> {
  typeId: number;
  modifier: number;
  notNull: boolean;
  checks: string[] | null;
}

interface TableRow extends Omit<CatalogTable, "name" | "columns" | "unique" | "foreignKeys"> {
  id: number;
  columns: ColumnRow[];
  unique: { columns: string[] }[];
  foreignKeys: (Omit<ForeignKey, "table"> & { tableId: number })[];
}

function readColumn(types: Map<number, PostgresType>, row: ColumnRow): CatalogColumn {
  const { typeId, modifier, notNull, checks, ...column } = row;
  const { notNull: domainNotNull, ...typed } = postgresType(types, typeId, modifier);
  const values = allowedBy(checks) ?? typed.values;
  return { ...column, ...typed, values, nullable: !notNull && !domainNotNull };
}

/** Reads the system catalogues, and no row of any table. */
export async function postgresCatalog(session: TransactionSql): Promise<CatalogTable[]> {
  const read = async <Row>(query: string): Promise<Row[]> =>
    (await session.unsafe(`select ${list(query)} as rows`))[0]!.rows;
  const tables = await read<TableRow>(TABLES);
  const typeRows = await read<PostgresType & { id: number }>(TYPES);
  const types = new Map(typeRows.map((type) => [type.id, type]));
  const names = new Map(
    tables.map(({ id, schema, bareName, visible }) => [
      id,
      schema === "public" && visible ? bareName : `${schema}.${bareName}`,
    ]),
  );
  return tables.map(({ id, columns, unique, foreignKeys, ...table }) => ({
    ...table,
    name: names.get(id)!,
    columns: columns.map((column) => readColumn(types, column)),
    unique: unique.map((index) => index.columns),
    foreignKeys: foreignKeys.map(({ tableId, ...key }) => ({ ...key, table: names.get(tableId)! })),
  }));
}
