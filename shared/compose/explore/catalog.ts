import type { Label, SystemArg, SystemArgs } from "../../mask/types.ts";
import type { Database } from "../../upstreams/sql/sql.ts";
import { checkName, parseColumn } from "../../upstreams/sql/types.ts";
import type { Column, TypeName } from "../../upstreams/sql/types.ts";
import { invalid } from "../../util/errors.ts";

export interface TableOptions {
  description: string;
  /** The allow-list: a type, or a type and a description. */
  columns: Readonly<Record<string, TypeName | readonly [TypeName, string]>>;
  /** Listed columns that, within a tenant, are unique together and never null. */
  key: readonly string[];
  /** The columns that the search looks in. Default: all text columns. */
  search?: readonly string[];
  /** In place of the common `tenant`. */
  tenant?: SystemArgs;
}

export interface ExploreOptions {
  /** From a column to the system argument that it must equal. `{}` if every row is for everyone. */
  tenant: SystemArgs;
  tables: Readonly<Record<string, TableOptions>>;
  /** Put before each tool's name. */
  prefix?: string;
  /** Of the masks. Default: 1.0.0. */
  version?: string;
  scopes?: readonly string[];
  /** In place of the upstream's. */
  labels?: readonly Label[];
  /** The most rows in a result. Default: 100. */
  maxRows?: number;
  /** Default: `timeZone`. */
  zone?: SystemArg<string>;
}

export interface Field extends Column {
  description?: string;
  /** The column in SQL. */
  ref: string;
  /** The form of it that compares and sorts. */
  order: string;
  /** The form that an index holds, if that is less exact than `order`. */
  coarse?: string;
}

export interface Table {
  name: string;
  description: string;
  ref: string;
  fields: Field[];
  key: Field[];
  search: Field[];
  /** Each column in SQL, and the name of its value in `system`. */
  tenant: [ref: string, value: string][];
}

export interface Catalog {
  tables: Map<string, Table>;
  system: SystemArgs;
}

export function readCatalog({ options: { driver } }: Database, options: ExploreOptions): Catalog {
  const system = new Map<SystemArg, string>();
  const tables = Object.entries(options.tables).map(([name, table]): [string, Table] => {
    const owner = `explore ${name}`;
    const quoted = (part: string): string => driver.name(checkName(owner, part));
    const fields = Object.entries(table.columns).map(([column, spec]): Field => {
      const [type, description] = typeof spec === "string" ? [spec] : spec;
      const parsed = parseColumn(owner, column, type);
      const ref = `t.${quoted(column)}`;
      const order = driver.comparable(parsed, ref);
      return { ...parsed, description, ref, order, coarse: driver.coarse?.(parsed, ref) };
    });
    const listed = (column: string): Field =>
      fields.find((field) => field.name === column) ??
      invalid(owner, `"${column}" must be in \`columns\`: cursors and matches would give it away.`);

    const key = (table.key ?? []).map(listed);
    if (key.length === 0 || key.some(({ nullable, kind }) => nullable || kind === "json"))
      invalid(owner, "`key` must name the columns that identify a row, none nullable or JSON.");
    const search = table.search?.map(listed) ?? fields.filter(({ kind }) => kind === "text");
    if (search.some(({ kind }) => kind !== "text")) invalid(owner, "`search` takes text columns.");

    const conditions = table.tenant ?? options.tenant;
    const hint = "set `tenant` to { column: systemArg }, or to {} if every row is for everyone.";
    if (typeof conditions !== "object" || conditions === null) invalid(owner, hint);
    const tenant = Object.entries(conditions).map(([column, arg]): [string, string] => {
      if (arg?.kind !== "system") invalid(owner, hint);
      const taken = [...system.values()].includes(column);
      if (!system.has(arg)) system.set(arg, taken ? `${name}.${column}` : column);
      return [`t.${quoted(column)}`, system.get(arg)!];
    });
    const ref = name.split(".").map(quoted).join(".");
    return [name, { name, description: table.description, ref, fields, key, search, tenant }];
  });
  if (tables.length === 0) invalid("explore", "`tables` is empty.");
  const named = [...system].map(([arg, name]) => [name, arg]);
  return { tables: new Map(tables), system: Object.fromEntries(named) };
}
