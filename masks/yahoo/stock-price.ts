import { defineMask, fail } from "toolmask";
import * as v from "valibot";
import { noQuote, Ticker } from "./ticker.ts";
import { chart } from "./upstream.ts";

export const stockPrice = defineMask({
  name: "stock_price",
  version: "1.0.0",
  description: "Latest market price of one ticker. GBp means pence.",
  input: v.object({ symbol: Ticker }),
  output: v.object({ symbol: v.string(), price: v.number(), currency: v.optional(v.string()) }),
  uses: { chart },
  errors: { chart: { 404: noQuote } },
}).run(async ({ input, call }) => {
  const raw = await call.chart({ path: input, query: { range: "1d" } });
  const { symbol, regularMarketPrice, currency } = raw.chart.result[0].meta;
  return {
    symbol,
    price: regularMarketPrice ?? fail(noQuote({ input })),
    currency: currency ?? undefined,
  };
});
