import { once } from "node:events";
import { createServer } from "node:http";
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Seen {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** Returns a value to send as JSON, or `undefined` after taking over `response`. */
export type Handler = (request: Seen, response: ServerResponse) => unknown;

/** A real HTTP server on loopback that records what it gets. `reply` swaps its handler. */
export async function startUpstream(first: Handler = () => ({})) {
  let handler = first;
  const seen: Seen[] = [];
  const server = createServer((incoming, response) => {
    void (async () => {
      const { method = "", url = "", headers } = incoming;
      const request = { method, url, headers, body: await text(incoming) };
      seen.push(request);
      const value = await handler(request, response);
      if (value === undefined || value === response) return;
      response.setHeader("content-type", "application/json").end(JSON.stringify(value));
    })();
  });
  // A busy workerd does not see that an idle connection was closed, and sends its next request on it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    seen,
    reply: (next: Handler) => {
      handler = next;
      seen.length = 0;
    },
    close: () => {
      server.closeAllConnections();
      server.close();
    },
  };
}

export type Upstream = Awaited<ReturnType<typeof startUpstream>>;
