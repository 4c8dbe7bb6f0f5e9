import { COLUMNS, PAGE } from "./table.ts";
import type { Env } from "./table.ts";

const columns = Object.keys(COLUMNS);
const QUERY = `SELECT ${columns.join()} FROM events WHERE tenant_id = ?1 AND status = ?2 AND id > ?3 ORDER BY id LIMIT ${PAGE + 1}`;

/** The same query with no MCP, key, validation or audit record. */
export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    const { status, after } = await request.json();
    const rows = await env.DB.prepare(QUERY)
      .bind(request.headers.get("x-tenant-id"), status, after)
      .raw();
    return Response.json({ columns, rows: rows.slice(0, PAGE), has_more: rows.length > PAGE });
  },
};
