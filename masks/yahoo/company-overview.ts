import { defineMask } from "toolmask";
import type { MaskError } from "toolmask";
import * as v from "valibot";
import { companyRevenue, Revenue } from "./company-revenue.ts";
import { marginProfile, Margins } from "./margin-profile.ts";
import { stockPrice } from "./stock-price.ts";
import { Ticker } from "./ticker.ts";

export const companyOverview = defineMask({
  name: "company_overview",
  version: "1.0.0",
  description:
    "A company's share price with its latest yearly revenue and margins. GBp means pence.",
  input: v.object({ symbol: Ticker }),
  output: v.object({
    quote: v.optional(v.object({ price: v.number(), currency: v.optional(v.string()) })),
    revenue: v.optional(Revenue),
    margins: v.optional(Margins),
  }),
  uses: { stockPrice, companyRevenue, marginProfile },
}).run(async ({ input, call, note }) => {
  // A call throws only MaskError, whose message is a prompt.
  const errors = new Map<string, MaskError>();
  const without =
    (part: string) =>
    (error: MaskError): undefined =>
      void errors.set(part, error);
  const [quote, revenue, margins] = await Promise.all([
    call.stockPrice(input).catch(without("quote")),
    call.companyRevenue(input).catch(without("revenue")),
    call.marginProfile(input).catch(without("margins")),
  ]);
  if (!quote && !revenue && !margins) throw errors.get("quote")!;
  if (errors.size > 0) note(`Missing: ${[...errors.keys()].toSorted().join(", ")}.`);
  for (const { message } of errors.values()) note(message);
  return { quote, revenue: revenue?.years[0], margins: margins?.years[0] };
});
