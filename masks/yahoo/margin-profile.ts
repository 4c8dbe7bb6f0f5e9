import { defineMask, fail } from "toolmask";
import * as v from "valibot";
import { noStatements, statements, yearsOf } from "./statements.ts";
import type { Line } from "./statements.ts";
import { Ticker } from "./ticker.ts";

const Percent = v.nullable(v.number());
export const Margins = v.object({
  year_ending: v.string(),
  gross_pct: Percent,
  operating_pct: Percent,
  net_pct: Percent,
});

export const marginProfile = defineMask({
  name: "margin_profile",
  version: "1.0.0",
  description:
    "A company's gross, operating and net margins by fiscal year, newest first. null means not reported.",
  input: v.object({ symbol: Ticker }),
  output: v.object({ years: v.array(Margins) }),
  uses: { statements },
  errors: { statements: { 404: noStatements } },
}).run(async ({ input, call }) => {
  const raw = await call.statements({
    path: input,
    query: {
      type: ["annualTotalRevenue", "annualGrossProfit", "annualOperatingIncome", "annualNetIncome"],
    },
  });
  const years = yearsOf(raw, "annualTotalRevenue").filter(({ amount }) => amount > 0);
  if (years.length === 0) fail(noStatements({ input }));
  return {
    years: years.map(({ year_ending, amount: revenue }) => {
      const margin = (line: Line): number | null => {
        const amount = yearsOf(raw, line).find((year) => year.year_ending === year_ending)?.amount;
        // Yahoo writes 0 for a figure that it lacks, above all for gross profit.
        return amount ? Math.round((amount / revenue) * 1000) / 10 : null;
      };
      return {
        year_ending,
        gross_pct: margin("annualGrossProfit"),
        operating_pct: margin("annualOperatingIncome"),
        net_pct: margin("annualNetIncome"),
      };
    }),
  };
});
