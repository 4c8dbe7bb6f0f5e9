import { serve } from "toolmask";
import { expect, test } from "vitest";

const PAGE = "http://localhost:5173";
const LOCAL = "http://127.0.0.1:8787/mcp";
const send = (url: string, method: string, origin: string, origins?: string[]) =>
  serve({ masks: [], origins, audit: () => {} }).fetch(
    new Request(url, {
      method,
      headers: { origin, "access-control-request-headers": "authorization,mcp-session-id" },
    }),
  );

test.each([[undefined], [["https://app.example.com"]]])(
  "a loopback page may call a loopback Worker, with origins %j",
  async (origins) => {
    const preflight = await send(LOCAL, "OPTIONS", PAGE, origins);
    expect(preflight.status).toBe(204);
    expect(Object.fromEntries(preflight.headers)).toMatchObject({
      "access-control-allow-origin": PAGE,
      "access-control-allow-headers": "authorization,mcp-session-id",
    });
    const refused = await send(LOCAL, "POST", PAGE, origins);
    expect(refused.status).toBe(401);
    expect(Object.fromEntries(refused.headers)).toMatchObject({
      "access-control-allow-origin": PAGE,
      "access-control-expose-headers": "www-authenticate,mcp-session-id",
    });
  },
);

test.each([
  ["https://tools.example.com/mcp", PAGE],
  [LOCAL, "https://other.example.com"],
])("%s refuses the preflight of %s", async (url, origin) => {
  const { status, headers } = await send(url, "OPTIONS", origin, ["https://app.example.com"]);
  expect([status, headers.get("access-control-allow-origin")]).toEqual([403, null]);
});
