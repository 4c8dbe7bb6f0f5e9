import { defineMask, fail } from "toolmask";
import * as v from "valibot";
import { noStatements, statements, yearsOf } from "./statements.ts";
import { Ticker } from "./ticker.ts";

export const Revenue = v.object({
  year_ending: v.string(),
  revenue: v.number(),
  currency: v.optional(v.string()),
});

export const companyRevenue = defineMask({
  name: "company_revenue",
  version: "1.0.0",
  description: "A company's revenue for its last fiscal years, newest first.",
  input: v.object({ symbol: Ticker }),
  output: v.object({ years: v.array(Revenue) }),
  uses: { statements },
  errors: { statements: { 404: noStatements } },
}).run(async ({ input, call }) => {
  const raw = await call.statements({ path: input, query: { type: ["annualTotalRevenue"] } });
  const years = yearsOf(raw, "annualTotalRevenue");
  if (years.length === 0) fail(noStatements({ input }));
  return { years: years.map((year) => ({ ...year, revenue: year.amount })) };
});
