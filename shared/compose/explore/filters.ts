import { joined } from "../../upstreams/sql/joined.ts";
import type { Comparison, Filter } from "../query/grammar.ts";
import { readFilter } from "../query/read-filter.ts";
import type { Operand, Test } from "../query/read-filter.ts";
import type { Bindings } from "./bindings.ts";
import type { Field } from "./table.ts";
import type { Context } from "./context.ts";
import { anyMember } from "./lists.ts";
import type { Condition } from "./select.ts";
import { matcher } from "./text.ts";

const SIGNS = { eq: "=", ne: "<>", gt: ">", gte: ">=", lt: "<", lte: "<=" };

/** A comparison on the form that an index holds. */
export function indexed(field: Field, sign: string, value: unknown, bindings: Bindings): string {
  if (!field.coarse) return `${field.order} ${sign} ${bindings.comparable(field, value)}`;
  return `${field.coarse} ${sign} ${bindings.coarse(field, value)}`;
}

function compareValue(field: Field, op: Comparison, value: unknown, bindings: Bindings): string {
  const given = bindings.comparable(field, value);
  const equal = bindings.driver.equals?.(field, field.ref, given);
  if (equal && (op === "eq" || op === "ne")) return op === "eq" ? equal : `not (${equal})`;
  const exact = `${field.order} ${SIGNS[op]} ${given}`;
  if (!field.coarse || op === "ne") return exact;
  return `(${indexed(field, SIGNS[op].replace(/=?$/, "="), value, bindings)} and ${exact})`;
}

function compare(field: Field, op: Comparison, operand: Operand, context: Context): string {
  if (!operand.span) return compareValue(field, op, operand.value, context.bindings);
  // A span starts and ends on a whole second, where the coarse form is exact.
  const side = (sign: string, to: string): string => indexed(field, sign, to, context.bindings);
  const [from, to] = operand.span;
  if (op === "eq") return `(${side(">=", from)} and ${side("<", to)})`;
  if (op === "ne") return `${side("<", from)} or ${side(">=", to)}`;
  if (op === "gte" || op === "lt") return side(SIGNS[op], from);
  return side(op === "gt" ? ">=" : "<", to);
}

function condition(test: Test<Field>, context: Context): string {
  const { field } = test;
  if ("text" in test) return matcher(context.bindings, test.text, test.op)(field);
  if (!("operands" in test))
    return `${field.ref} is ${test.op === "is_null" ? "null" : "not null"}`;
  const tests = test.operands.map((operand) => compare(field, test.op, operand, context));
  // To a reader, a row with no source is one whose source is not "search".
  if (test.op === "ne") return `${tests[0]} or ${field.ref} is null`;
  return tests.length === 1 ? tests[0]! : joined(tests, "or");
}

/** `ne` and `is_null` hold where no member passes their opposite. `contains` asks for a whole member. */
function listCondition(test: Test<Field>, context: Context): string {
  const { bindings } = context;
  const found = anyMember(bindings.driver, test.field, (field) => {
    if ("text" in test)
      return matcher(bindings, test.text, test.op === "contains" ? "equals" : test.op)(field);
    if (!("operands" in test)) return "true";
    return condition({ ...test, field, op: test.op === "ne" ? "eq" : test.op }, context);
  });
  return test.op === "ne" || test.op === "is_null" ? `not ${found}` : found;
}

export function conditions(filters: Filter[] = [], context: Context): Condition[] {
  return filters.map((filter) => {
    const test = readFilter(context.table, filter, context);
    return {
      test: (test.field.list ? listCondition : condition)(test, context),
      field: test.field,
    };
  });
}
