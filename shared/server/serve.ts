import { cors } from "hono/cors";
import { Hono } from "hono/tiny";
import type { Env } from "../mask/call.ts";
import { audit } from "./audit.ts";
import { authenticator } from "./authenticate.ts";
import { readExchange } from "./exchange.ts";
import { originAllowed } from "./origin.ts";
import { refusal } from "./refusal.ts";
import { createSite } from "./site.ts";
import type { ServeOptions, Site } from "./site.ts";

export interface Served {
  fetch(request: Request, env?: object, context?: unknown): Response | Promise<Response>;
  /** What the Worker serves and needs, for the CLI to read. */
  readonly toolmask: Site;
}

// Outside a Worker, work goes on by itself.
const NO_CONTEXT = { waitUntil(): void {} };

/** A Worker that serves masks at `/mcp`. */
export function serve(options: ServeOptions): Served {
  const site = createSite(options);
  const authenticate = authenticator(site);
  const app = new Hono<{ Bindings: Env }>();

  if (site.origins?.length) {
    app.use(cors({ origin: [...site.origins], exposeHeaders: ["www-authenticate"] }));
  }
  app.all("/mcp", async (c) => {
    const { env } = c;
    const request = c.req.raw;
    const origin = request.headers.get("origin");
    if (origin !== null && !originAllowed(origin, request.url, site.origins)) {
      audit(site, { event: "denied", outcome: "origin" });
      return refusal(403, "This Origin is not allowed. List it in serve({ origins }).");
    }
    const caller = await authenticate(request.headers.get("authorization"), env);
    if (caller instanceof Response) return caller;
    const exchange = await readExchange(site, request, env, caller, (work) =>
      c.executionCtx.waitUntil(work),
    );
    if (exchange instanceof Response) return exchange;
    // Importing the SDK at start-up would add tens of milliseconds to every cold start.
    const { answerWithSdk } = await import("./sdk.ts");
    return answerWithSdk(site, exchange);
  });
  app.notFound(() => refusal(404, "Not found. The MCP endpoint is /mcp."));

  return {
    fetch: (request, env = {}, context) =>
      app.fetch(request, env as Env, (context ?? NO_CONTEXT) as never),
    toolmask: site,
  };
}
