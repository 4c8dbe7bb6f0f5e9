import { expect, test } from "vitest";
import type { Handler } from "../support/upstream.ts";
import { answer, serveShipped } from "./serve.ts";

const finance = serveShipped("finance", (url) => ({ YAHOO_URL: url }));
const ABC = { symbol: "ABC" };

const chart =
  (meta = {}, timestamp: number[] = [], close: unknown[] = []) =>
  () => ({
    chart: {
      result: [
        {
          meta: { symbol: "ABC", currency: "USD", regularMarketPrice: 12.5, ...meta },
          timestamp,
          indicators: { quote: [{ close }] },
        },
      ],
    },
  });
const figure = (year: number, raw: number) => ({
  asOfDate: `${year}-12-31`,
  currencyCode: "EUR",
  reportedValue: { raw },
});
const statements =
  (...result: object[]) =>
  () => ({ timeseries: { result } });
const REVENUE = {
  annualTotalRevenue: [null, figure(2023, 0), figure(2024, 200), figure(2025, 400)],
};
const overview = (prices: Handler, figures: Handler) =>
  finance(
    (request, response) => (request.url.includes("/chart/") ? prices : figures)(request, response),
    "company_overview",
    ABC,
  );

test("stock_price tidies the ticker and passes on x-region", async () => {
  const { data, seen } = await finance(chart(), "stock_price", { symbol: " abc " }, "1.x", {
    "x-region": "gb",
  });
  expect(data).toEqual({ symbol: "ABC", price: 12.5, currency: "USD" });
  expect(seen[0].url).toBe("/v8/finance/chart/ABC?range=1d&interval=1d&region=GB");
});

test.each(["^GSPC", "BRK-B", "M&M.NS", "7203.T", "GC=F"])("%s is a ticker", async (symbol) => {
  const { seen } = await finance(chart(), "stock_price", { symbol });
  expect(seen[0].url).toContain(`/chart/${encodeURIComponent(symbol)}?`);
});

test.each(["Apple Inc", "", "../x"])("%j is no ticker, and never reaches Yahoo", async (symbol) => {
  const { text, seen } = await finance(chart(), "stock_price", { symbol });
  expect(text).toContain("Pass a ticker such as AAPL");
  expect(seen).toEqual([]);
});

test("a listing without a price gives the prompt", async () => {
  const { text } = await finance(
    chart({ regularMarketPrice: undefined, currency: null }),
    "stock_price",
    ABC,
  );
  expect(text).toContain("No quote for ABC.");
});

test("price_history dates by the exchange's clock, and keeps a tiny price", async () => {
  const times = ["2025-04-03T23:00Z", "2025-04-07T00:00Z", "2025-04-08T00:00Z"].map(
    (time) => Date.parse(time) / 1000,
  );
  const sydney = chart({ exchangeTimezoneName: "Australia/Sydney" }, times, [
    Math.fround(129.04),
    null,
    Math.fround(0.00001234),
  ]);
  const { text } = await finance(sydney, "price_history", ABC);
  expect(text.split("\n").slice(3)).toEqual(["|2025-04-04|129.04|", "|2025-04-08|0.00001234|"]);
});

test("margin_profile matches figures by year, and reads a gross profit of 0 as not reported", async () => {
  const figures = statements(
    REVENUE,
    { annualGrossProfit: [figure(2024, 50), figure(2025, 0)] },
    { annualNetIncome: [figure(2025, -10)] },
    {},
  );
  const { data, seen } = await finance(figures, "margin_profile", ABC);
  expect(data.years).toEqual([
    { year_ending: "2025-12-31", gross_pct: null, operating_pct: null, net_pct: -2.5 },
    { year_ending: "2024-12-31", gross_pct: 25, operating_pct: null, net_pct: null },
  ]);
  const query = new URLSearchParams(seen[0].url.split("?")[1]);
  expect(query.get("type")).toBe(
    "annualTotalRevenue,annualGrossProfit,annualOperatingIncome,annualNetIncome",
  );
  expect(Number(query.get("period2"))).toBeCloseTo(Date.now() / 1000, -3);
});

test("company_overview asks for its three parts at once", async () => {
  const all = Promise.withResolvers<void>();
  let waiting = 0;
  const together = (reply: () => object) => async () => {
    if (++waiting === 3) all.resolve();
    await all.promise;
    return reply();
  };
  const { data } = await overview(together(chart()), together(statements(REVENUE)));
  expect(Object.keys(data)).toEqual(["quote", "revenue", "margins"]);
});

test("company_overview answers with the parts that have data, and names the rest", async () => {
  expect((await overview(chart(), statements({}))).data).toEqual({
    quote: { price: 12.5, currency: "USD" },
    note: "Missing: margins, revenue. No reported revenue for ABC. Check the ticker; funds, indices and currencies have none.",
  });
  const { data } = await overview(answer(404), statements(REVENUE));
  expect(data.revenue).toEqual({ year_ending: "2025-12-31", revenue: 400, currency: "EUR" });
  expect(data.note).toContain("Missing: quote. No quote for ABC.");
});

test("company_overview fails when no part has data", async () => {
  const result = await overview(answer(404), statements({}));
  expect(result.isError).toBe(true);
  expect(result.text).toContain("No quote for ABC.");
});
