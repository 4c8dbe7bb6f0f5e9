import { FILL } from "./table.ts";
import type { Env } from "./table.ts";

export default {
  async fetch(_request: Request, env: Env): Promise<Response> {
    for (const statement of FILL) await env.DB.exec(statement);
    return new Response();
  },
};
