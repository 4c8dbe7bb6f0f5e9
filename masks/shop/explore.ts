import { explore } from "toolmask/sql";
import { database } from "./database.ts";
import { OrderState, tenant } from "./upstream.ts";

// Not listed, so out of reach: emails, addresses, notes, costs, fraud scores and support codes.
export const exploreShop = explore(database, {
  tenant: { tenant_id: tenant },
  // Customers choose their own names.
  labels: ["private", "untrusted"],
  tables: {
    customers: {
      description: "The shop's users, and how each was won.",
      key: ["id"],
      columns: {
        id: "text",
        name: "text",
        country: ["text", "Two letters, such as US"],
        campaign_source: ["text?", "The campaign that brought them, such as search"],
        payment_plan: ["text", "monthly, quarterly or annual"],
        created_at: ["timestamp", "When they signed up"],
      },
    },
    orders: {
      description: "Orders, with their state and amounts.",
      key: ["id"],
      columns: {
        id: "text",
        customer_id: ["text", "customers.id"],
        status: ["text", OrderState.options.join(", ")],
        currency: "text",
        total_cents: ["integer", "With shipping and tax. Group by currency to add up"],
        carrier: "text?",
        expected_on: ["date?", "The expected day of delivery"],
        created_at: ["timestamp", "When it was placed"],
      },
      relations: { customer: { table: "customers", by: ["customer_id"] } },
    },
    order_items: {
      description: "The lines of each order.",
      key: ["order_id", "line"],
      columns: {
        order_id: ["text", "orders.id"],
        line: "integer",
        sku: ["text", "products.sku"],
        name: "text",
        quantity: "integer",
        unit_price_cents: "integer",
      },
      relations: {
        order: { table: "orders", by: ["order_id"] },
        product: { table: "products", by: ["sku"] },
      },
    },
    products: {
      description: "What the shop sells, with prices and stock.",
      key: ["sku"],
      columns: {
        sku: "text",
        name: "text",
        currency: "text",
        price_cents: "integer",
        stock: "integer",
      },
    },
  },
});
