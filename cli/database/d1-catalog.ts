import { literalsIn } from "./catalog.ts";
import type { CatalogColumn, CatalogTable, ForeignKey } from "./catalog.ts";
import { sqliteType } from "./sqlite-types.ts";
import type { D1 } from "./with-d1.ts";

const TABLES = `select l.name, l.type, l.wr, m.sql from pragma_table_list l
  join sqlite_master m on m.name = l.name and m.type in ('table', 'view')
  where l.schema = 'main' and l.name not glob 'sqlite_*' and l.name not glob '_cf_*' order by l.name`;

const DETAILS = `select
  (select json_group_array(json_object('name', name, 'declared', type, 'notNull', "notnull", 'byDefault', dflt_value, 'pk', pk))
    from pragma_table_xinfo(?1) where hidden <> 1),
  (select json_group_array((select json_group_array(name) from pragma_index_info(i.name)))
    from pragma_index_list(?1) i where i."unique" and not i.partial),
  (select json_group_array(json_object('id', id, 'table', "table", 'from', "from", 'to', "to", 'onDelete', on_delete))
    from pragma_foreign_key_list(?1))`;

interface TableRow {
  name: string;
  type: "table" | "view" | "virtual" | "shadow";
  /** WITHOUT ROWID. */
  wr: number;
  sql: string;
}

interface ColumnRow {
  name: string;
  declared: string;
  notNull: number;
  byDefault: string | null;
  /** Its place in the primary key, from 1. */
  pk: number;
}

interface KeyRow {
  id: number;
  table: string;
  from: string;
  /** Null stands for the parent's primary key. */
  to: string | null;
  onDelete: string;
}

const KINDS = { table: "table", view: "view", virtual: "view", shadow: "internal" } as const;
const ROWID = { name: "rowid", declared: "INTEGER", notNull: 1, byDefault: null, pk: 1 };
const ONE_OF = /\bcheck\s*\(\s*["`[]?(\w+)["`\]]?\s+in\s*\(((?:\s*'(?:[^']|'')*'\s*,?)+)\)\s*\)/gi;

/** SQLite ignores the case of ASCII letters in names. */
export const sameName = (one: string, other: string): boolean =>
  one.replace(/[A-Z]/g, (letter) => letter.toLowerCase()) ===
  other.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

function readColumn(
  { name, declared, notNull, byDefault, pk }: ColumnRow,
  sql: string,
): CatalogColumn {
  const allowed = [...sql.matchAll(ONE_OF)].find(([, column]) => sameName(column!, name));
  return {
    name,
    declared,
    ...sqliteType(declared, byDefault),
    // SQLite lets a primary key hold a null, which no schema means to.
    nullable: !notNull && !pk,
    readable: true,
    values: allowed && literalsIn(allowed[2]!),
  };
}

async function readTable(db: D1, row: TableRow): Promise<[CatalogTable, KeyRow[]]> {
  // SQLite keeps a view whose table has been dropped, and fails when asked for its columns.
  const [details] = await db.rows(DETAILS, row.name).catch((error: Error) => {
    if (row.type === "table") throw error;
    return [["[]", "[]", "[]"]];
  });
  const [columns, indexes, keys] = details!.map((json) => JSON.parse(json as string)) as [
    ColumnRow[],
    (string | null)[][],
    KeyRow[],
  ];
  const hasKey = columns.some(({ name, pk }) => pk || sameName(name, "rowid"));
  const hasRowid = !row.wr && row.type !== "view";
  if (!hasKey && hasRowid) columns.unshift(ROWID);
  const primary = columns.filter(({ pk }) => pk).toSorted((one, other) => one.pk - other.pk);
  const unique = [primary.map(({ name }) => name), ...indexes];
  const table: CatalogTable = {
    name: row.name,
    schema: "main",
    bareName: row.name,
    visible: true,
    kind: KINDS[row.type],
    columns: columns.map((column) => readColumn(column, row.sql)),
    implicit: hasRowid ? [readColumn(ROWID, "")] : [],
    unique: unique.filter((names): names is string[] => names.length > 0 && !names.includes(null)),
    foreignKeys: [],
  };
  return [table, keys];
}

function foreignKeys(keys: KeyRow[], tables: CatalogTable[]): ForeignKey[] {
  return [
    ...Map.groupBy(
      keys.toSorted((one, other) => other.id - one.id),
      ({ id }) => id,
    ).values(),
  ].flatMap((parts) => {
    const parent = tables.find(({ name }) => sameName(name, parts[0]!.table));
    const references = parts.flatMap(
      ({ to }, at) =>
        (to
          ? parent?.columns.find(({ name }) => sameName(name, to))?.name
          : parent?.unique[0]?.[at]) ?? [],
    );
    // SQLite accepts a key to a table or a column that does not exist.
    if (!parent || references.length < parts.length) return [];
    const cascades = parts[0]!.onDelete === "CASCADE";
    return { columns: parts.map(({ from }) => from), table: parent.name, references, cascades };
  });
}

/** Reads the schema, and no row of any table. */
export async function d1Catalog(db: D1): Promise<CatalogTable[]> {
  const read: [CatalogTable, KeyRow[]][] = [];
  for (const [name, type, wr, sql] of await db.rows(TABLES))
    read.push(await readTable(db, { name, type, wr, sql } as TableRow));
  const tables = read.map(([table]) => table);
  return read.map(([table, keys]) => ({ ...table, foreignKeys: foreignKeys(keys, tables) }));
}
