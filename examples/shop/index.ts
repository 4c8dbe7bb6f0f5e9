import { Hono } from "hono/tiny";
import type { Shop } from "./context.ts";
import { customers } from "./customers.ts";
import { orders } from "./orders.ts";
import { search } from "./search.ts";
import { support } from "./support.ts";
import { storefront } from "./storefront.ts";

// An internal API: it believes x-tenant-id and returns whole rows, so it must have no public URL.
export default new Hono<Shop>()
  .use(async (c, next) => {
    const tenant = c.req.header("x-tenant-id");
    if (!tenant) return c.json({ error: "The header x-tenant-id is missing." }, 400);
    c.set("tenant", tenant);
    return next();
  })
  .route("/customers", customers)
  .route("/orders", orders)
  .route("/search", search)
  .route("/storefront", storefront)
  .route("/support", support)
  .notFound((c) => c.json({ error: "Not found." }, 404));
