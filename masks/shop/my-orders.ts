import { defineMask, systemArg } from "toolmask";
import * as v from "valibot";
import { OrderState, shop } from "./upstream.ts";

const SHOWN = 20;
const Orders = v.array(v.object({ id: v.string(), status: OrderState, created_at: v.string() }));

export const myOrders = defineMask({
  name: "my_orders",
  version: "1.0.0",
  description: "The signed-in customer's latest orders. `more` means that there are older ones.",
  scopes: ["orders:read"],
  system: { customer: systemArg({ header: "x-customer-id" }) },
  input: v.object({}),
  output: v.object({ orders: Orders, more: v.boolean() }),
  uses: { list: shop.get("/storefront/customers/{id}/orders", { response: Orders }) },
}).run(async ({ system, call }) => {
  const orders = await call.list({ path: { id: system.customer } });
  return { orders: orders.slice(0, SHOWN), more: orders.length > SHOWN };
});
