import { collection, systemArg } from "toolmask";
import { byOffset, OrderState, paged, shop } from "./upstream.ts";

export const myOrders = collection(
  shop.get("/storefront/customers/{id}/orders", paged),
  {
    name: "my_orders",
    version: "2.0.0",
    description: "The signed-in customer's orders, newest first.",
    scopes: ["orders:read"],
    arguments: { "path.id": { system: "customer" } },
    pages: byOffset,
    key: "id",
    columns: {
      id: "text",
      status: { description: OrderState.options.join(", ") },
      created_at: "timestamp",
    },
  },
  { system: { customer: systemArg({ header: "x-customer-id" }) } },
);
