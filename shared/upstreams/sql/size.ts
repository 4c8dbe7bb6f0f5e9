import { MaskError } from "../../util/errors.ts";
import type { Driver } from "./driver.ts";
import { joined } from "./joined.ts";
import type { Type } from "./types.ts";

/** The most that a statement may return. Six such results fit a Worker's memory together. */
export const MAX_BYTES = 4 * 2 ** 20;
// What a value takes in memory beyond its text, and how much parsing makes JSON grow.
const VALUE_BYTES = 16;
const JSON_WEIGHT = 4;

/** SQL for the size of a row that holds these values. */
export function rowSize(columns: readonly Type[], values: readonly string[]): string {
  const sizes = values.map((value, at) => {
    const weight = columns[at]?.kind === "json" || columns[at]?.list ? ` * ${JSON_WEIGHT}` : "";
    return `coalesce(octet_length(${value}), 0)${weight}`;
  });
  return `${joined(sizes, "+")} + ${values.length * VALUE_BYTES}`;
}

/** Selects c0, c1 and so on from `source`. The database stops before it sends too much. */
export function capped(
  driver: Pick<Driver, "tooLarge">,
  source: string,
  columns: readonly Type[],
): string {
  const names = columns.map((_, at) => `c${at}`);
  const total = `sum(${rowSize(columns, names)}) over (rows unbounded preceding)`;
  const first = `case when ${total} > ${MAX_BYTES} then ${driver.tooLarge("c0")} else c0 end`;
  return `select ${names.with(0, first).join(", ")} from (${source}) as r`;
}

export function tooLarge(): MaskError {
  return new MaskError("too_large", {
    detail: `The rows of a statement may hold ${MAX_BYTES} bytes. It was undone.`,
  });
}
