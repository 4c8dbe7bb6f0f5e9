import { Hono } from "hono/tiny";
import type { Shop } from "./context.ts";
import { offset } from "./offset.ts";

const PRODUCTS = `SELECT * FROM products WHERE tenant_id = ? AND instr(lower(name), lower(?))
  ORDER BY name LIMIT 21`;
const ORDERS = `SELECT * FROM orders WHERE tenant_id = ? AND customer_id = ?
  ORDER BY created_at DESC, id LIMIT 50 OFFSET ?`;

export const storefront = new Hono<Shop>()
  .get("/products", async (c) => {
    const query = c.env.DB.prepare(PRODUCTS).bind(c.var.tenant, c.req.query("name") ?? "");
    return c.json((await query.all()).results);
  })
  .get("/customers/:id/orders", async (c) => {
    const query = c.env.DB.prepare(ORDERS).bind(c.var.tenant, c.req.param("id"), offset(c));
    return c.json((await query.all()).results);
  });
