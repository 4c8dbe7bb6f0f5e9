import { defineMask, resolveWindow, timeWindow, timeZone } from "toolmask";
import * as v from "valibot";
import { database } from "./database.ts";

const sales = database.read(
  `SELECT currency, count(*) AS orders, sum(total_cents) AS total_cents FROM orders
   WHERE tenant_id = :tenant AND created_at >= :from AND created_at < :to
     AND status IN ('paid', 'shipped', 'delivered')
   GROUP BY currency ORDER BY currency`,
  {
    params: { from: "timestamp", to: "timestamp" },
    row: { currency: "text", orders: "integer", total_cents: "integer" },
  },
);

export const salesSummary = defineMask({
  name: "sales_summary",
  version: "1.0.0",
  description:
    "Number and total of paid orders placed in a period, by currency. Refunds are left out.",
  input: v.object({ period: timeWindow }),
  system: { zone: timeZone },
  output: v.object({
    days: v.string(),
    sales: v.array(v.object({ currency: v.string(), orders: v.number(), total_cents: v.number() })),
  }),
  uses: { sales },
  effect: "read",
}).run(async ({ input, system, call }) => {
  const { from, to, firstDay, lastDay } = resolveWindow(input.period, system.zone);
  return {
    days: `${firstDay} to ${lastDay} in ${system.zone}`,
    sales: await call.sales({ from, to }),
  };
});
