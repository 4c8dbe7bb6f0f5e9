import { Hono } from "hono/tiny";
import type { Shop } from "./context.ts";

const QUERIES: Record<string, string> = {
  orders: `SELECT o.*, i.name AS product FROM orders o
    JOIN order_items i ON i.tenant_id = o.tenant_id AND i.order_id = o.id
    WHERE o.tenant_id = ? AND instr(lower(i.name), lower(?)) ORDER BY o.created_at DESC LIMIT 10`,
  products:
    "SELECT * FROM products WHERE tenant_id = ? AND instr(lower(name), lower(?)) ORDER BY name LIMIT 10",
  questions:
    "SELECT * FROM questions WHERE tenant_id = ? AND instr(lower(text), lower(?)) ORDER BY id DESC LIMIT 10",
};

export const search = new Hono<Shop>();
for (const [name, sql] of Object.entries(QUERIES)) {
  search.get(`/${name}`, async (c) =>
    c.json(
      (
        await c.env.DB.prepare(sql)
          .bind(c.var.tenant, c.req.query("text") ?? "")
          .all()
      ).results,
    ),
  );
}
