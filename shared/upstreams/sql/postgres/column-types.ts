import type connect from "postgres";
import type { Query } from "../driver.ts";
import type { Kind } from "../types.ts";
import { unreadable } from "../values.ts";

// The ids of smallint, integer, bigint, numeric and double precision.
const NUMBERS = [21, 23, 20, 1700, 701];

/** The column types that compare as each kind does. Any type can be text. */
const TYPE_IDS: Partial<Record<Kind, number[]>> = {
  integer: NUMBERS,
  bigint: NUMBERS,
  decimal: NUMBERS,
  real: [...NUMBERS, 700],
  boolean: [16],
  uuid: [2950],
  date: [1082],
  timestamp: [1114, 1184],
};

/** Fails for a column that is listed with the wrong type, such as numbers kept as text, where 10 sorts before 9. */
export async function checkTypes(
  transaction: connect.TransactionSql,
  { from, columns }: NonNullable<Query["compared"]>,
): Promise<void> {
  const typed = columns.filter(({ kind }) => TYPE_IDS[kind]);
  if (typed.length === 0) return;
  const values = typed.map(({ ref, list }) => (list ? `unnest(${ref})` : ref));
  const text = `select ${values.join(", ")} from ${from} limit 0`;
  const described = await transaction.unsafe(text, [], { simple: false });
  const wrong = typed.find(
    ({ kind }, at) => !TYPE_IDS[kind]!.includes(described.columns[at]!.type),
  );
  if (wrong) throw unreadable(`a column ${wrong.name} that is not stored as ${wrong.kind}`);
}
