import { Hono } from "hono/tiny";
import type { Shop } from "./context.ts";

export const customers = new Hono<Shop>().get("/:id", async (c) => {
  const customer = await c.env.DB.prepare("SELECT * FROM customers WHERE tenant_id = ? AND id = ?")
    .bind(c.var.tenant, c.req.param("id"))
    .first();
  return customer ? c.json(customer) : c.notFound();
});
