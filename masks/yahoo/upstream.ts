import { env, http, systemArg } from "toolmask";
import * as v from "valibot";

const region = systemArg({
  header: "x-region",
  harmless: true,
  schema: v.optional(
    v.pipe(v.string(), v.toUpperCase(), v.regex(/^[A-Z]{2}$/, "must be a country code such as GB")),
    "US",
  ),
});

export const yahoo = http({
  name: "yahoo",
  baseUrl: env("YAHOO_URL", "https://query2.finance.yahoo.com"),
  // Yahoo answers 429 to a client that does not look like a browser.
  headers: { "user-agent": "Mozilla/5.0 (compatible; toolmask)" },
  query: { region },
  labels: [],
});

export const chart = yahoo.get("/v8/finance/chart/{symbol}", {
  query: v.object({ range: v.string(), interval: v.optional(v.string(), "1d") }),
  response: v.object({
    chart: v.object({
      result: v.tuple([
        v.object({
          meta: v.object({
            symbol: v.string(),
            currency: v.nullish(v.string()),
            regularMarketPrice: v.nullish(v.number()),
            exchangeTimezoneName: v.nullish(v.string(), "UTC"),
          }),
          // Both series are absent when nothing traded, and a close is null on a day without one.
          timestamp: v.optional(v.array(v.number()), []),
          indicators: v.object({
            quote: v.array(v.object({ close: v.optional(v.array(v.nullable(v.number())), []) })),
          }),
        }),
      ]),
    }),
  }),
});
