import { PRICE, TENANT } from "../job.ts";

let body: Uint8Array<ArrayBuffer> | undefined;

export default {
  fetch(request: Request, env: { BODY: string }): Response {
    if (request.headers.get("x-tenant-id") !== TENANT) return new Response(null, { status: 403 });
    if (!request.url.endsWith(`/quotes/${PRICE.symbol}`))
      return new Response(null, { status: 404 });
    body ??= new TextEncoder().encode(env.BODY);
    return new Response(body, { headers: { "content-type": "application/json" } });
  },
};
