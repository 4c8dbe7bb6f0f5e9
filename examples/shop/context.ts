import type { D1Database } from "@cloudflare/workers-types";

/** What every route of the shop is given. */
export interface Shop {
  Bindings: { DB: D1Database };
  Variables: { tenant: string };
}
