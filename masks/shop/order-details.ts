import { defineMask } from "toolmask";
import * as v from "valibot";
import { noOrder, OrderId } from "./order-status.ts";
import { OrderState, shop } from "./upstream.ts";

const Order = v.object({
  status: OrderState,
  items: v.array(
    v.object({
      sku: v.string(),
      name: v.string(),
      quantity: v.number(),
      unit_price_cents: v.number(),
    }),
  ),
  currency: v.string(),
  subtotal_cents: v.number(),
  shipping_cents: v.number(),
  tax_cents: v.number(),
  total_cents: v.number(),
  warehouse: v.string(),
  carrier: v.nullable(v.string()),
  tracking_number: v.nullable(v.string()),
  expected_on: v.nullable(v.string()),
  created_at: v.string(),
});

/** Wide on purpose: a gateway's editors pick from it, and cannot reach what it leaves out. */
export const orderDetails = defineMask({
  name: "order_details",
  version: "1.0.0",
  description: "Everything about one order: its items, amounts and delivery.",
  input: v.object({ order_id: OrderId }),
  output: Order,
  uses: { getOrder: shop.get("/orders/{id}", { response: Order }) },
  errors: { getOrder: { 404: noOrder } },
}).run(({ input, call }) => call.getOrder({ path: { id: input.order_id } }));
