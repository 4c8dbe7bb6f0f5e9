import { encode } from "../../upstreams/sql/values.ts";
import { fold } from "../query/fold.ts";
import type { Comparison } from "../query/grammar.ts";
import type { Operand, Test } from "../query/read-filter.ts";
import { orderOf, typed } from "./cells.ts";
import type { Cells, Field, Order, Row } from "./cells.ts";

type Holds = (value: unknown) => boolean;

/** A value that is given for a column, checked as a database's would be. */
export const givenValue = (field: Field, value: unknown): unknown =>
  typed(field, encode(field, value));

function comparison(
  field: Field,
  op: Exclude<Comparison, "ne">,
  operand: Operand,
): (order: Order) => boolean {
  const given = (value: unknown): Order => orderOf(field, givenValue(field, value));
  if (operand.span) {
    const [from, to] = operand.span.map(given) as [Order, Order];
    if (op === "eq") return (order) => order >= from && order < to;
    const bound = op === "gte" || op === "lt" ? from : to;
    return op.startsWith("g") ? (order) => order >= bound : (order) => order < bound;
  }
  const wanted = given(operand.value);
  if (op === "eq") return (order) => order === wanted;
  if (op === "gt") return (order) => order > wanted;
  if (op === "gte") return (order) => order >= wanted;
  return op === "lt" ? (order) => order < wanted : (order) => order <= wanted;
}

/** The members of lists, such as labels, repeat from row to row, so each is tested once. */
function remembered(holds: Holds): Holds {
  const known = new Map<unknown, boolean>();
  return (value) => {
    let result = known.get(value);
    if (result === undefined) known.set(value, (result = holds(value)));
    return result;
  };
}

/** The test of one value that is not null. `ne` and `is_null` hold where it does not. */
function positive(test: Test<Field>): Holds {
  const { field } = test;
  if ("text" in test) {
    const text = fold(test.text);
    const holds: Holds =
      test.op === "starts_with"
        ? (value) => fold(value as string).startsWith(text)
        : field.list
          ? (value) => fold(value as string) === text
          : (value) => fold(value as string).includes(text);
    return field.list ? remembered(holds) : holds;
  }
  if (!("operands" in test)) return () => true;
  const op = test.op === "ne" ? "eq" : test.op;
  if (op === "eq" && field.kind === "text") {
    const wanted = new Set(test.operands.map((one) => one.span ?? givenValue(field, one.value)));
    return (value) => wanted.has(value);
  }
  const tests = test.operands.map((operand) => comparison(field, op, operand));
  return (value) => {
    const order = orderOf(field, value);
    return tests.some((holds) => holds(order));
  };
}

/** Whether a row passes all tests. A list passes one if any of its members does. */
export function matcher(tests: Test<Field>[], cells: Cells): (row: Row) => boolean {
  const checks = tests.map((test) => {
    const { field, op } = test;
    const holds = positive(test);
    const negated = op === "ne" || op === "is_null";
    return (row: Row): boolean => {
      const value = cells.read(field, row);
      const found = field.list ? (value as unknown[]).some(holds) : value !== null && holds(value);
      return found !== negated;
    };
  });
  return (row) => {
    for (const check of checks) if (!check(row)) return false;
    return true;
  };
}
