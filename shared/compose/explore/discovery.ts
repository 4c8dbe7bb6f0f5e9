import * as v from "valibot";
import { defineMask } from "../../mask/define-mask.ts";
import type { Mask } from "../../mask/types.ts";
import { isTime } from "../query/columns.ts";
import type { Catalog } from "./catalog.ts";
import type { Field, Relation } from "./table.ts";

export interface Common {
  prefix: string;
  shared: { version: string; scopes?: readonly string[]; effect: "read" };
  table: v.PicklistSchema<string[], undefined>;
}

function typeText({ kind, scale, nullable, list }: Field): string {
  return `${kind}${kind === "decimal" ? `(${scale})` : ""}${list ? "[]" : ""}${nullable ? " or null" : ""}`;
}

/** Names the parent's columns, which saves the model a call. */
function relationEntry({ name, parent }: Relation): {
  name: string;
  type: string;
  description: string;
} {
  const names = [
    ...parent.own.map((field) => field.name),
    ...parent.relations.map((above) => `${above.name}.<column>`),
  ];
  const description = `Use like any column. From ${parent.name}: ${names.join(", ")}`;
  return { name: `${name}.<column>`, type: "relation", description };
}

/** These answer from the allow-list and never ask the database, so they cannot show more. */
export function discoveryMasks({ tables }: Catalog, { prefix, shared, table }: Common): Mask[] {
  const Named = { name: v.string(), description: v.optional(v.string()) };
  const list = defineMask({
    ...shared,
    name: `${prefix}list_tables`,
    description: "The tables that can be read, and what each holds. Start here.",
    input: v.object({}),
    output: v.object({ tables: v.array(v.object(Named)) }),
  }).run(() => ({
    tables: [...tables.values()].map(({ name, description }) => ({ name, description })),
  }));

  const describe = defineMask({
    ...shared,
    name: `${prefix}describe_table`,
    description: "The columns of one table, with their types and meanings.",
    input: v.object({ table }),
    output: v.object({
      columns: v.array(v.object({ ...Named, type: v.string() })),
      key: v.array(v.string()),
    }),
  }).run(({ input, note }) => {
    const { own, key, relations } = tables.get(input.table)!;
    const time = own.findLast(isTime)?.name;
    if (time) note(`group_by also takes day(), week() or month() of a time, as in month(${time}).`);
    return {
      columns: [
        ...own.map((field) => ({ ...field, type: typeText(field) })),
        ...relations.map(relationEntry),
      ],
      key: key.map(({ name }) => name),
    };
  });
  return [list, describe];
}
