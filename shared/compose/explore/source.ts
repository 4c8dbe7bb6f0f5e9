import type { Driver } from "../../upstreams/sql/driver.ts";
import type { Select } from "./select.ts";
import type { Field, Join, Relation, Table } from "./table.ts";

export interface Scope {
  driver: Driver;
  /** Binds the system argument with this name, for the column that is compared with it. */
  place: (name: string, column: string) => string;
}

const all = (tests: string[]): string => tests.join(" and ") || "true";

function columnsOf(fields: Field[], alias: string, { driver }: Scope): string[] {
  return fields.map(({ name }) => `${alias}.${driver.name(name)}`);
}

/** The tests that a child has a parent. `sought` is the one that is looked up from the other. */
function matches(
  { parent, by }: Relation,
  child: string,
  alias: string,
  scope: Scope,
  sought: "parent" | "child" = "parent",
): string[] {
  const held = columnsOf(by, child, scope);
  return columnsOf(parent.key, alias, scope).map((key, at) => {
    const [left, right] = sought === "parent" ? [key, held[at]!] : [held[at]!, key];
    // SQLite compares by the collation of the left side, which is the one that the key's index has.
    return scope.driver.joins?.(by[at]!, left, right) ?? `${key} = ${held[at]}`;
  });
}

/** A subquery that gives 1, or fails the statement if it finds two rows: a listed key may not be unique. */
function single({ ref, name }: Table, alias: string, tests: string[], { driver }: Scope): string {
  const checked = `case when count(*) > 1 then ${driver.twice(name, "count(*)")} else 1 end`;
  return `(select ${checked} from ${ref} as ${alias} where ${all(tests)})`;
}

/** The tests that a row is the caller's. */
function owned({ ref, tenant, owner }: Table, alias: string, scope: Scope): string[] {
  if (!owner)
    return tenant.map(
      ([column, name]) => `${alias}.${column} = ${scope.place(name, `${ref}.${column}`)}`,
    );
  const { parent } = owner;
  const above = `${alias}_up`;
  const match = matches(owner, alias, above, scope);
  const mine = `select 1 from ${parent.ref} as ${above} where ${all([...match, ...owned(parent, above, scope)])}`;
  // If another tenant has a parent with the same key, nothing says whose the row is.
  return [
    `case when exists (${mine}) then ${single(parent, above, match, scope)} = 1 else false end`,
  ];
}

/** The tests that keep a query's own table to the caller's rows. */
export function tenantTests(table: Table, scope: Scope): string[] {
  const tests = owned(table, "t", scope);
  if (!table.owner) return tests;
  // With this, the database can start from the caller's parents and skip the other tenants' rows.
  const { parent, by } = table.owner;
  const mine = [...matches(table.owner, "c", "p", scope, "child"), ...owned(parent, "p", scope)];
  // It gives the children's own spelling of each key, which may differ from the parent's.
  const keys = `select ${columnsOf(by, "c", scope).join()} from ${parent.ref} as p, ${table.ref} as c where ${all(mine)}`;
  return [`(${columnsOf(by, "t", scope).join()}) in (${keys})`, ...tests];
}

/**
 * What a query reads as `t`: its table, with the parents' columns that it uses. `shape` has the
 * same columns and binds no values.
 */
export function sourceOf(select: Select, scope: Scope): { source: string; shape: string } {
  const { table, columns, compared = [], where } = select;
  const alone = { source: table.ref, shape: table.ref };
  if (table.relations.length === 0) return alone;
  const { driver } = scope;
  const joins = new Set<Join>();
  const need = (join: Join): void => {
    if (join.child) need(join.child);
    joins.add(join);
  };
  const related: string[] = [];
  for (const field of [...columns, ...compared, ...where.map((test) => test.field)]) {
    if (!field?.origin) continue;
    const { join, column } = field.origin;
    need(join);
    related.push(`${join.alias}.${driver.name(column)} as ${driver.name(field.name)}`);
  }
  if (joins.size === 0) return alone;

  // By name, since a role may have the right to read only these.
  const own = [
    ...table.own.map(({ ref }) => ref),
    ...table.tenant.map(([column]) => `t.${column}`),
  ];
  const list = [...new Set([...own, ...related])].join(", ");
  const on = (join: Join, alias: string): string[] => [
    ...matches(join, join.child?.alias ?? "t", alias, scope),
    ...owned(join.parent, alias, scope),
  ];
  const steps = [...joins];
  const joined = (tests: (join: Join) => string[]): string =>
    `select ${list} from ${table.ref} as t ${steps.map((join) => `left join ${join.parent.ref} as ${join.alias} on ${all(tests(join))}`).join(" ")}`;
  const once = steps.map((join) => single(join.parent, "d", on(join, "d"), scope));
  // As a join, PostgreSQL runs the subquery once for each parent, and not for each child.
  const checks = driver.lateral
    ? `${once.map((query, at) => `cross join lateral ${query} as k${at}(one)`).join(" ")} where ${all(once.map((_, at) => `k${at}.one = 1`))}`
    : `where ${all(once.map((query) => `${query} = 1`))}`;
  return {
    source: `(${joined((join) => on(join, join.alias))} ${checks})`,
    shape: `(${joined(() => [])})`,
  };
}
