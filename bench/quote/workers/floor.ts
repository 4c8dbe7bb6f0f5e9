import { fetchPrice, type Env } from "../job.ts";

/** The job with no MCP, validation or checks. */
export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    const { symbol } = await request.json();
    const tenant = request.headers.get("x-tenant-id") ?? "";
    return Response.json(await fetchPrice(symbol, { env, tenant }));
  },
};
