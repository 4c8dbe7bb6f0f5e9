import * as v from "valibot";

export const Ticker = v.pipe(
  v.string(),
  v.trim(),
  v.toUpperCase(),
  v.check(
    (symbol) => /^\^?[A-Z\d][A-Z\d.=&-]{0,23}$/.test(symbol),
    "Pass a ticker such as AAPL, not a company name.",
  ),
  v.description("Yahoo ticker, such as AAPL or OCDO.L"),
);

export function noQuote({ input }: { input: { symbol: string } }): string {
  return `No quote for ${input.symbol}. Check the ticker; outside the US it needs its exchange's suffix, as in OCDO.L.`;
}
