import * as v from "valibot";
import { yahoo } from "./upstream.ts";

const Figure = v.object({
  asOfDate: v.string(),
  currencyCode: v.optional(v.string()),
  reportedValue: v.optional(v.object({ raw: v.optional(v.number()) }), {}),
});
// Yahoo pads a series with nulls, and leaves out one that the company does not report.
const Series = v.optional(v.array(v.nullable(Figure)), []);

const Lines = v.object({
  annualTotalRevenue: Series,
  annualGrossProfit: Series,
  annualOperatingIncome: Series,
  annualNetIncome: Series,
});
export type Line = keyof typeof Lines.entries;

const Statements = v.object({ timeseries: v.object({ result: v.nullish(v.array(Lines), []) }) });

export const statements = yahoo.get("/ws/fundamentals-timeseries/v1/finance/timeseries/{symbol}", {
  query: v.object({
    type: v.array(v.keyof(Lines)),
    period1: v.optional(v.number(), () => secondsAgo(6 * 365 * 86_400)),
    period2: v.optional(v.number(), () => secondsAgo(0)),
  }),
  styles: { query: { type: { explode: false } } },
  response: Statements,
});

function secondsAgo(seconds: number): number {
  return Math.floor(Date.now() / 1000) - seconds;
}

export interface Year {
  year_ending: string;
  amount: number;
  currency?: string;
}

/** The reported values of one line, newest first. */
export function yearsOf({ timeseries }: v.InferOutput<typeof Statements>, line: Line): Year[] {
  return timeseries.result
    .flatMap((lines) => lines[line])
    .flatMap((figure) => {
      const amount = figure?.reportedValue.raw;
      if (!figure || amount === undefined) return [];
      return { year_ending: figure.asOfDate, amount, currency: figure.currencyCode };
    })
    .toSorted((a, b) => b.year_ending.localeCompare(a.year_ending));
}

export function noStatements({ input }: { input: { symbol: string } }): string {
  return `No reported revenue for ${input.symbol}. Check the ticker; funds, indices and currencies have none.`;
}
