import type { Label, SystemArg, SystemArgs } from "../../mask/types.ts";
import type { Database } from "../../upstreams/sql/sql.ts";
import { checkName, parseColumn } from "../../upstreams/sql/types.ts";
import type { Kind, TypeName } from "../../upstreams/sql/types.ts";
import { invalid } from "../../util/errors.ts";
import { fieldOf, reachable } from "./table.ts";
import type { Field, Relation, Table } from "./table.ts";

export interface RelationOptions {
  /** One of `tables`. */
  table: string;
  /** The listed columns that hold the parent's `key`, in its order. */
  by: readonly string[];
}

export interface TableOptions {
  description: string;
  /** The allow-list: a type, or a type and a description. */
  columns: Readonly<Record<string, TypeName | readonly [TypeName, string]>>;
  /** Listed columns that, within a tenant, are unique together and never null. */
  key: readonly string[];
  /** The columns that the search looks in. Default: all text columns. */
  search?: readonly string[];
  /** Parents, by the name that goes before their columns, as in `customer.plan`. */
  relations?: Readonly<Record<string, RelationOptions>>;
  /** In place of the common `tenant`. A relation's name gives each row the tenant of that parent. */
  tenant?: SystemArgs | string;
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

export interface Catalog {
  tables: Map<string, Table>;
  system: SystemArgs;
}

const TENANT =
  "set `tenant` to { column: systemArg }, to {} if every row is for everyone, or to the name of a relation.";

// The kinds that are stored in one form, so that a join can use the key's index.
const JOINS_AS: Partial<Record<Kind, Kind>> = {
  text: "text",
  uuid: "uuid",
  date: "date",
  integer: "integer",
  bigint: "integer",
};

function listed(table: string, fields: Field[], column: string): Field {
  return (
    fields.find((field) => field.name === column) ??
    invalid(
      `explore ${table}`,
      `"${column}" must be in \`columns\`: cursors and matches would give it away.`,
    )
  );
}

function readRelation(
  child: Table,
  name: string,
  options: RelationOptions,
  tables: Catalog["tables"],
): Relation {
  const owner = `explore ${child.name}`;
  checkName(owner, name);
  const parent =
    tables.get(options.table) ??
    invalid(owner, `the \`table\` of "${name}" must be in \`tables\`.`);
  const by = Array.isArray(options.by)
    ? options.by.map((column) => listed(child.name, child.own, column))
    : [];
  const fits = ({ kind, list }: Field, at: number): boolean =>
    !list && kind in JOINS_AS && JOINS_AS[kind] === JOINS_AS[parent.key[at]!.kind];
  if (by.length !== parent.key.length || !by.every(fits)) {
    const key = parent.key.map((field) => `${field.name}: ${field.kind}`).join(", ");
    invalid(
      owner,
      `\`by\` of "${name}" must list a column of the same type for each in the key of ${parent.name} (${key}). Only ${Object.keys(JOINS_AS).join(", ")} can join.`,
    );
  }
  return { name, parent, by };
}

export function readCatalog({ options: { driver } }: Database, options: ExploreOptions): Catalog {
  const system = new Map<SystemArg, string>();
  const tables = new Map<string, Table>();
  for (const [name, table] of Object.entries(options.tables)) {
    const owner = `explore ${name}`;
    const quoted = (part: string): string => driver.name(checkName(owner, part));
    const own = Object.entries(table.columns).map(([column, spec]): Field => {
      const [type, description] = typeof spec === "string" ? [spec] : spec;
      return { ...fieldOf(driver, parseColumn(owner, column, type)), description };
    });

    const key = (table.key ?? []).map((column) => listed(name, own, column));
    if (
      key.length === 0 ||
      key.some(({ nullable, kind, list }) => nullable || list || kind === "json")
    )
      invalid(
        owner,
        "`key` must name the columns that identify a row, none nullable, a list or JSON.",
      );
    const search =
      table.search?.map((column) => listed(name, own, column)) ??
      own.filter(({ kind }) => kind === "text");
    if (search.some(({ kind }) => kind !== "text")) invalid(owner, "`search` takes text columns.");

    const conditions = typeof table.tenant === "string" ? {} : (table.tenant ?? options.tenant);
    if (typeof conditions !== "object" || conditions === null) invalid(owner, TENANT);
    const tenant = Object.entries(conditions).map(([column, arg]): [string, string] => {
      if (arg?.kind !== "system") invalid(owner, TENANT);
      const taken = [...system.values()].includes(column);
      if (!system.has(arg)) system.set(arg, taken ? `${name}.${column}` : column);
      return [quoted(column), system.get(arg)!];
    });
    let fields: Field[] | undefined;
    tables.set(name, {
      name,
      description: table.description,
      ref: name.split(".").map(quoted).join("."),
      own,
      // Paths through relations are many, so they are worked out when a table is first read.
      get fields() {
        return (fields ??= reachable(driver, this));
      },
      key,
      search,
      tenant,
      relations: [],
    });
  }
  if (tables.size === 0) invalid("explore", "`tables` is empty.");

  for (const table of tables.values()) {
    const { relations = {}, tenant } = options.tables[table.name]!;
    table.relations = Object.entries(relations).map(([name, relation]) =>
      readRelation(table, name, relation, tables),
    );
    if (typeof tenant !== "string") continue;
    table.owner =
      table.relations.find(({ name }) => name === tenant) ??
      invalid(`explore ${table.name}`, TENANT);
    for (let up: Relation | undefined = table.owner; up; up = up.parent.owner)
      if (up.parent === table)
        invalid(`explore ${table.name}`, "`tenant` leads back to this table.");
  }
  const named = [...system].map(([arg, name]) => [name, arg]);
  return { tables, system: Object.fromEntries(named) };
}
