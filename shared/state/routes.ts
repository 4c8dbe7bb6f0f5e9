import type { Hono } from "hono/tiny";
import type { CallSource } from "../mask/types.ts";
import type { ServerConfig } from "../server/config.ts";
import type { Bindings, Gate } from "../server/serve.ts";
import type { Objects } from "./address.ts";
import { answerForHost, listForHost } from "./approval/api.ts";
import type { ConversationVisit } from "./approval/decide.ts";

/** Adds the routes where hosts answer approvals. */
export function addRoutes(
  objects: Objects,
  config: ServerConfig,
  app: Hono<Bindings>,
  gate: Gate,
): void {
  const visit = (source: CallSource): ConversationVisit => ({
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
}
