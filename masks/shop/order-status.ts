import { defineMask } from "toolmask";
import * as v from "valibot";
import { getOrder, OrderState } from "./upstream.ts";

export const OrderId = v.pipe(
  v.string(),
  v.regex(/^\d{1,12}$/, 'Pass the order number as digits only, such as "1001".'),
  v.description("Order number"),
);

export function noOrder({ input }: { input: { order_id: string } }): string {
  return `There is no order ${input.order_id}. Ask the customer to check the number.`;
}

export const orderStatus = defineMask({
  name: "order_status",
  version: "1.0.0",
  description: "Where an order is, what is in it and when it should arrive.",
  input: v.object({
    order_id: OrderId,
  }),
  output: v.object({
    status: OrderState,
    items: v.array(v.object({ name: v.string(), quantity: v.number() })),
    carrier: v.optional(v.string()),
    tracking_number: v.optional(v.string()),
    expected_on: v.optional(v.string()),
  }),
  uses: { getOrder },
  errors: { getOrder: { 404: noOrder } },
}).run(async ({ input, call }) => {
  const order = await call.getOrder({ path: { id: input.order_id } });
  return {
    ...order,
    carrier: order.carrier ?? undefined,
    tracking_number: order.tracking_number ?? undefined,
    expected_on: order.expected_on ?? undefined,
  };
});
