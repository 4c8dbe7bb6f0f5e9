import { Hono } from "hono/tiny";
import type { Shop } from "./context.ts";
import { offset } from "./offset.ts";

const QUESTIONS = "SELECT * FROM questions WHERE tenant_id = ? ORDER BY id DESC LIMIT 50 OFFSET ?";
const CUSTOMERS = `SELECT * FROM customers WHERE tenant_id = ?
  ORDER BY created_at DESC, id LIMIT 50 OFFSET ?`;
const PUBLISH = "INSERT INTO posts (tenant_id, text) VALUES (?, ?) RETURNING *";
const VERIFY = `SELECT c.* FROM customers c
  JOIN support_codes s ON s.tenant_id = c.tenant_id AND s.customer_id = c.id
  WHERE c.tenant_id = ? AND c.email = ? COLLATE NOCASE AND s.code = ?`;
const OWN_ORDER = "tenant_id = ? AND customer_id = ? AND id = ?";
const REFUND = `UPDATE orders SET status = 'refunded', updated_at = strftime('%Y-%m-%dT%H:%M:%SZ')
  WHERE ${OWN_ORDER} AND status IN ('paid', 'shipped', 'delivered') RETURNING *`;

export const support = new Hono<Shop>()
  .get("/questions", async (c) =>
    c.json((await c.env.DB.prepare(QUESTIONS).bind(c.var.tenant, offset(c)).all()).results),
  )
  .get("/customers", async (c) =>
    c.json((await c.env.DB.prepare(CUSTOMERS).bind(c.var.tenant, offset(c)).all()).results),
  )
  .post("/posts", async (c) => {
    const { text } = await c.req.json<{ text: string }>();
    return c.json(await c.env.DB.prepare(PUBLISH).bind(c.var.tenant, text).first(), 201);
  })
  .post("/verifications", async (c) => {
    const { email, code } = await c.req.json<{ email: string; code: string }>();
    const customer = await c.env.DB.prepare(VERIFY).bind(c.var.tenant, email, code).first();
    return customer ? c.json(customer) : c.notFound();
  })
  .post("/customers/:customer/orders/:id/refund", async (c) => {
    const key = [c.var.tenant, c.req.param("customer"), c.req.param("id")];
    const refunded = await c.env.DB.prepare(REFUND)
      .bind(...key)
      .first();
    if (refunded) return c.json(refunded);
    const order = await c.env.DB.prepare(`SELECT 1 FROM orders WHERE ${OWN_ORDER}`)
      .bind(...key)
      .first();
    return order ? c.json({ error: "There is no payment to refund." }, 409) : c.notFound();
  });
