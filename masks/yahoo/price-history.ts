import { defineMask, table } from "toolmask";
import * as v from "valibot";
import { noQuote, Ticker } from "./ticker.ts";
import { chart } from "./upstream.ts";

const RANGES = { week: "5d", month: "1mo", quarter: "3mo", year: "1y", five_years: "5y" };

export const priceHistory = defineMask({
  name: "price_history",
  version: "1.0.0",
  description:
    "Closing prices up to now, adjusted for splits: daily, or month-end for a year or more. GBp means pence.",
  input: v.object({
    symbol: Ticker,
    window: v.optional(v.picklist(["week", "month", "quarter", "year", "five_years"]), "month"),
  }),
  output: v.object({
    symbol: v.string(),
    currency: v.nullish(v.string()),
    closes: v.array(v.object({ date: v.string(), close: v.number() })),
  }),
  render: ({ symbol, currency, closes }) =>
    `${symbol}${currency ? ` in ${currency}` : ""}\n${table(closes)}`,
  uses: { chart },
  errors: { chart: { 404: noQuote } },
}).run(async ({ input: { symbol, window }, call, note }) => {
  // Always daily: Yahoo dates a longer bar by its first day, which is not the day of its close.
  const raw = await call.chart({ path: { symbol }, query: { range: RANGES[window] } });
  const { meta, timestamp, indicators } = raw.chart.result[0];
  const dateOf = calendar(meta.exchangeTimezoneName);
  const monthly = window === "year" || window === "five_years";

  const latest = new Map<string, { date: string; close: number }>();
  for (const [index, seconds] of timestamp.entries()) {
    const close = indicators.quote[0]?.close[index];
    if (typeof close !== "number") continue;
    const date = dateOf(seconds);
    // Yahoo keeps 32-bit floats, so digits past the seventh are noise.
    latest.set(monthly ? date.slice(0, 7) : date, { date, close: Number(close.toPrecision(7)) });
  }
  if (latest.size === 0) {
    note(`No trading in this window.${window === "five_years" ? "" : " Try a longer one."}`);
  }
  return { symbol: meta.symbol, currency: meta.currency, closes: [...latest.values()] };
});

/** A trading day can start on another date in UTC, and today's offset is wrong across a clock change. */
function calendar(timeZone: string): (seconds: number) => string {
  const format = new Intl.DateTimeFormat("en-US", {
    timeZone,
    year: "numeric",
    month: "2-digit",
    day: "2-digit",
  });
  return (seconds) => format.format(seconds * 1000).replace(/(\d+)\/(\d+)\/(\d+)/, "$3-$1-$2");
}
