import * as v from "valibot";
import { defineMask } from "../../mask/define-mask.ts";
import type { Mask } from "../../mask/types.ts";
import type { Catalog, Field } from "./catalog.ts";

export interface Common {
  prefix: string;
  shared: { version: string; scopes?: readonly string[]; effect: "read" };
  table: v.PicklistSchema<string[], undefined>;
}

function typeText({ kind, scale, nullable }: Field): string {
  return `${kind}${kind === "decimal" ? `(${scale})` : ""}${nullable ? " or null" : ""}`;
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
  }).run(() => ({ tables: [...tables.values()] }));

  const describe = defineMask({
    ...shared,
    name: `${prefix}describe_table`,
    description: "The columns of one table, with their types and meanings.",
    input: v.object({ table }),
    output: v.object({
      columns: v.array(v.object({ ...Named, type: v.string() })),
      key: v.array(v.string()),
    }),
  }).run(({ input }) => {
    const { fields, key } = tables.get(input.table)!;
    return {
      columns: fields.map((field) => ({ ...field, type: typeText(field) })),
      key: key.map(({ name }) => name),
    };
  });
  return [list, describe];
}
