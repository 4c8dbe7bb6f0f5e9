import { Hono } from "hono/tiny";
import type { Shop } from "./context.ts";

const QUERIES = [
  "SELECT * FROM orders WHERE tenant_id = ?1 AND id = ?2",
  "SELECT * FROM order_items WHERE tenant_id = ?1 AND order_id = ?2 ORDER BY line",
  `SELECT * FROM customers WHERE tenant_id = ?1
     AND id = (SELECT customer_id FROM orders WHERE tenant_id = ?1 AND id = ?2)`,
];

export const orders = new Hono<Shop>().get("/:id", async (c) => {
  const answers = await c.env.DB.batch<object>(
    QUERIES.map((sql) => c.env.DB.prepare(sql).bind(c.var.tenant, c.req.param("id"))),
  );
  const [order, items, customer] = answers.map(({ results }) => results);
  return order?.[0] ? c.json({ ...order[0], items, customer: customer?.[0] }) : c.notFound();
});
