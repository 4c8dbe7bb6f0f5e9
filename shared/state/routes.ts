import type { Hono } from "hono/tiny";
import type { CallSource } from "../mask/types.ts";
import type { ServerConfig } from "../server/config.ts";
import type { Bindings, Gate } from "../server/serve.ts";
import type { Objects } from "./address.ts";
import { answerForHost, listForHost } from "./approval/api.ts";
import type { Visit } from "./approval/decide.ts";
import { answerPage } from "./page/account.ts";
import { pageFile } from "./page/shell.ts";

/** Adds the routes where hosts and people answer approvals. */
export function addRoutes(
  objects: Objects,
  config: ServerConfig,
  app: Hono<Bindings>,
  gate: Gate,
): void {
  const visit = (source: CallSource): Visit => ({
    config,
    source,
    ask: objects.asker(source, objects.addressOf(source)),
  });
  app.get(
    "/approvals",
    gate((_, source) => listForHost(visit(source))),
  );
  app.on(["POST", "DELETE"], "/approvals/:id", (c) =>
    gate((request, source) => answerForHost(visit(source), request, c.req.param("id")))(c),
  );

  app.get("/account/:name", (c) => pageFile(c.req.param("name")));
  // The page calls this from the Worker's own origin. It sends the key itself, and has no cookie.
  app.on(["GET", "POST"], "/account/:ref/view", (c) =>
    gate(
      (request, source) => answerPage(objects, config, request, source, c.req.param("ref")),
      true,
    )(c),
  );
}
