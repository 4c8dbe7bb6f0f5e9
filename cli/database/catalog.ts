// What a database says of its own tables, in one form for PostgreSQL and D1.

export interface CatalogColumn {
  name: string;
  /** The database's own name for its type. */
  declared: string;
  /** The type that an allow-list would give it, without the `?`. Absent if none suits it. */
  type?: string;
  /** What that type loses, or may hide. */
  caveat?: string;
  nullable: boolean;
  /** The role may select it. */
  readable: boolean;
  comment?: string;
  /** All that an enum or a CHECK allows. */
  values?: string[];
}

export interface ForeignKey {
  columns: string[];
  /** As in `CatalogTable.name`. */
  table: string;
  references: string[];
  /** The row is deleted with its parent. */
  cascades: boolean;
}

export interface CatalogTable {
  /** As an allow-list names it: with its schema, unless that is `public`. */
  name: string;
  schema: string;
  bareName: string;
  /** A query finds it by `bareName` alone. */
  visible: boolean;
  /** A view states no key and no NOT NULL. An internal table is a partition, or some tool's. */
  kind: "table" | "view" | "internal";
  comment?: string;
  rowSecurity?: boolean;
  columns: CatalogColumn[];
  /** Columns that a query may name, although the table does not declare them. */
  implicit?: CatalogColumn[];
  /** The sets of columns that are unique together, the primary key first. */
  unique: string[][];
  foreignKeys: ForeignKey[];
}

export function columnOf(table: CatalogTable, name: string): CatalogColumn | undefined {
  return table.columns.find((column) => column.name === name);
}

/** The texts of SQL's string literals. */
export function literalsIn(sql: string): string[] {
  return [...sql.matchAll(/'((?:[^']|'')*)'/g)].map(([, text]) => text!.replaceAll("''", "'"));
}
