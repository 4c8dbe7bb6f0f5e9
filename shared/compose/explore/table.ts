import type { Driver } from "../../upstreams/sql/driver.ts";
import type { Column } from "../../upstreams/sql/types.ts";

export interface Field extends Column {
  description?: string;
  /** The column in SQL. */
  ref: string;
  /** The form of it that compares and sorts. */
  order: string;
  /** The form that an index holds, if that is less exact than `order`. */
  coarse?: string;
  /** Where a parent's column comes from. */
  origin?: { join: Join; column: string };
}

export interface Relation {
  name: string;
  parent: Table;
  /** The child's columns that hold the parent's key. */
  by: Field[];
}

/** One step on a path from a query's table to a parent. */
export interface Join extends Relation {
  alias: string;
  /** The step before, if any. */
  child?: Join;
}

export interface Table {
  name: string;
  description: string;
  ref: string;
  own: Field[];
  /** Its own columns, then those of its parents. */
  readonly fields: Field[];
  key: Field[];
  search: Field[];
  /** Each quoted column, and the name of its value in `system`. */
  tenant: [column: string, value: string][];
  relations: Relation[];
  /** The parent whose tenant a row has. */
  owner?: Relation;
}

const MAX_STEPS = 3;

export function fieldOf(driver: Driver, column: Column, alias = "t"): Field {
  const ref = `${alias}.${driver.name(column.name)}`;
  const order = driver.comparable(column, ref);
  return { ...column, ref, order, coarse: driver.coarse?.(column, ref) };
}

/** The columns that a query of this table may name. A row may lack a parent, so those can be null. */
export function reachable(driver: Driver, table: Table): Field[] {
  let joins = 0;
  const above = ({ relations }: Table, path: string[], child?: Join): Field[] =>
    relations.flatMap((relation) => {
      const join = { ...relation, alias: `r${joins++}`, child };
      const steps = [...path, relation.name];
      const fields = relation.parent.own.map((field): Field => {
        const name = [...steps, field.name].join(".");
        const origin = { join, column: field.name };
        return { ...fieldOf(driver, { ...field, name, nullable: true }), origin };
      });
      return steps.length < MAX_STEPS
        ? [...fields, ...above(relation.parent, steps, join)]
        : fields;
    });
  return [...table.own, ...above(table, [])];
}
