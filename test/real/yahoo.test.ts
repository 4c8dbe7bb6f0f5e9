import { readFileSync } from "node:fs";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { answer, serveShipped } from "../masks/serve.ts";
import { CLIENTS } from "../support/clients.ts";

const recorded = (name: string, status = 200) =>
  answer(
    status,
    readFileSync(new URL(`../../../shared/data/yahoo/${name}.json`, import.meta.url), "utf8"),
  );
const statements = recorded("timeseries-AAPL-financials-annual");
const stockPrice = serveShipped("stock-price", (url) => ({ YAHOO_URL: url }));
const finance = serveShipped("finance", (url) => ({ YAHOO_URL: url }));

describe.each(CLIENTS)("Yahoo's recordings through the %s client", (version) => {
  test.each([
    ["AAPL", 244.87, "USD"],
    ["OCDO.L", 305.3, "GBp"],
    ["EURUSD=X", 1.0436, "USD"],
    ["BTC-USD", 97208.17, "USD"],
  ])("stock_price gives %s %d %s in under 25 tokens", async (symbol, price, currency) => {
    const result = await stockPrice(
      recorded(`chart-${symbol.replace("=", "_")}`),
      "stock_price",
      { symbol },
      version,
    );
    expect(result.seen[0].url).toContain(`/v8/finance/chart/${encodeURIComponent(symbol)}?`);
    expect(result.data).toEqual({ symbol, price, currency });
    expect(JSON.parse(result.text)).toEqual(result.data);
    expect(countTokens(result.text)).toBeLessThan(25);
  });

  test("an unknown symbol gives the mask's prompt", async () => {
    const unknown = recorded("error-chart-unknown-symbol.transcribed", 404);
    const result = await stockPrice(unknown, "stock_price", { symbol: "NOSUCH" }, version);
    expect(result.isError).toBe(true);
    expect(result.text).toContain("No quote for NOSUCH. Check the ticker");
  });

  test("revenue for the year to 2024-09-30 is 391,035,000,000", async () => {
    const { data } = await finance(statements, "company_revenue", { symbol: "AAPL" }, version);
    expect(data.years).toEqual([
      { year_ending: "2024-09-30", revenue: 391_035_000_000, currency: "USD" },
      { year_ending: "2023-09-30", revenue: 383_285_000_000, currency: "USD" },
      { year_ending: "2022-09-30", revenue: 394_328_000_000, currency: "USD" },
    ]);
  });

  test("company_overview joins price, revenue and margins", async () => {
    const { data } = await finance(
      (request, response) =>
        (request.url.includes("/chart/") ? recorded("chart-AAPL") : statements)(request, response),
      "company_overview",
      { symbol: "AAPL" },
      version,
    );
    expect(data).toEqual({
      quote: { price: 244.87, currency: "USD" },
      revenue: { year_ending: "2024-09-30", revenue: 391_035_000_000, currency: "USD" },
      margins: { year_ending: "2024-09-30", gross_pct: 46.2, operating_pct: 31.5, net_pct: 24 },
    });
  });

  const history = async (file: string, window: string) =>
    (await finance(recorded(file), "price_history", { symbol: "ANY", window }, version)).text;

  test("price_history skips nulls, drops float noise and dates by the exchange's clock", async () => {
    expect(await history("chart-INR_X-nulls", "week")).toBe(
      "INR=X in INR\n|date|close|\n|-|-|\n|2017-07-10|64.6117|\n|2017-07-12|64.5256|\n|2017-07-13|64.365|",
    );
  });

  test("a long window has each month's last close", async () => {
    expect((await history("chart-AAPL-dividend-split", "year")).split("\n").slice(3)).toEqual([
      "|2020-08-31|129.04|",
      "|2020-09-30|115.81|",
      "|2020-10-30|108.86|",
      "|2020-11-06|118.69|",
    ]);
  });

  test("a window with no trading says so", async () => {
    expect(await history("chart-AAPL-no-trading", "week")).toContain(
      "No trading in this window. Try a longer one.",
    );
  });
});
