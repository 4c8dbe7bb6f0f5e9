import { PAGE, ticket } from "./tickets.ts";

// Encoded once, so that the upstream adds as little as it can to both rows.
const bodies: Uint8Array<ArrayBuffer>[] = [];

function encodePage(page: number, total: number): Uint8Array<ArrayBuffer> {
  const tickets = Array.from({ length: PAGE }, (_, at) => ticket((page - 1) * PAGE + at + 1));
  return new TextEncoder().encode(JSON.stringify({ total, tickets }));
}

export default {
  fetch(request: Request, env: { ROWS: string; CHUNKED: string }): Response {
    const page = Number(new URL(request.url).searchParams.get("page"));
    const body = (bodies[page] ??= encodePage(page, Number(env.ROWS)));
    const headers: Record<string, string> = { "content-type": "application/json" };
    // HTTP would add the length, which a service binding does not.
    if (!env.CHUNKED) headers["content-length"] = String(body.length);
    return new Response(body, { headers });
  },
};
