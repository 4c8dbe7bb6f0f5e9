import { MaskError } from "../../util/errors.ts";
import type { Param } from "./driver.ts";

const REFUSALS = {
  no_rows: "No row matched, so nothing was changed. Check the arguments.",
  too_many_rows: "This would touch more rows than the tool may, so nothing was changed.",
  unique: "A record with this value exists already, so nothing was changed.",
  foreign_key: "This would break a link between records, so nothing was changed.",
  check: "The database does not allow one of these values, so nothing was changed.",
  not_null: "A required value is missing, so nothing was changed.",
  too_long: "A value is too long for its column, so nothing was changed.",
  out_of_range: "A number is too large for its column, so nothing was changed.",
};

export type Refusal = keyof typeof REFUSALS;

/** The database did nothing. `suspects` are the parameters that may be the cause. */
export function refusal(
  code: Refusal,
  detail?: string,
  suspects: readonly Param[] = [],
  advice = "",
): MaskError {
  const names = suspects.map(({ name }) => name).join(" or ");
  const prompt = names ? `${REFUSALS[code]} Check ${names}${advice}.` : REFUSALS[code];
  return new MaskError("rejected", { code, detail }, prompt);
}

/** The parameters whose column is one of the names in `text`. */
export function mentioned(params: readonly Param[], text: string): Param[] {
  const names = text.toLowerCase().split(/[^\p{L}\p{N}_]+/u);
  return params.filter(({ column }) => names.includes(column));
}

/** The parameters that a constraint's text or name, such as `price_check`, points to. Else all. */
export function suspected(params: readonly Param[], constraint: string): readonly Param[] {
  const name = `_${constraint.trim().toLowerCase()}_`;
  const inName = params.filter(({ column }) => name.includes(`_${column}_`));
  return [mentioned(params, constraint), inName].find((found) => found.length > 0) ?? params;
}
