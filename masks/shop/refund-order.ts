import { defineMask } from "toolmask";
import * as v from "valibot";
import { OrderId } from "./order-status.ts";
import { shop } from "./upstream.ts";
import { customer, limited } from "./verify-customer.ts";

const refund = shop.post("/support/customers/{customer}/orders/{id}/refund", {
  response: v.object({ total_cents: v.number(), currency: v.string() }),
});

export const refundOrder = defineMask({
  name: "refund_order",
  version: "1.0.0",
  description: "Refunds one order of the verified customer in full, once a person has approved.",
  input: v.object({ order_id: OrderId }),
  system: { customer },
  output: v.object({ refunded_cents: v.number(), currency: v.string() }),
  uses: { refund },
  guards: [limited],
  confirm: ({ input, system }) =>
    `Refund order ${input.order_id} to customer ${system.customer} in full?`,
  errors: {
    refund: {
      404: "The verified customer has no such order. Ask them to check the number.",
      409: "This order is unpaid, cancelled or refunded already. Tell the customer.",
    },
  },
}).run(async ({ input, system, call }) => {
  const order = await call.refund({ path: { customer: system.customer, id: input.order_id } });
  return { refunded_cents: order.total_cents, currency: order.currency };
});
