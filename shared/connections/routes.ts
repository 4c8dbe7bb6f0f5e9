import type { Context } from "hono";
import type { Hono } from "hono/tiny";
import { pageFile } from "../account/shell.ts";
import type { ServerConfig } from "../server/config.ts";
import { refusal } from "../server/refusal.ts";
import type { Bindings, Gate } from "../server/serve.ts";
import type { Account } from "./account.ts";
import { finishInBrowser, returnOf } from "./browser-flow.ts";
import { clientMetadata } from "./client-metadata.ts";
import { answerHost } from "./host-api.ts";

type Handler = (c: Context<Bindings>, account: Account) => Response | Promise<Response>;

// Who a returning browser is, only the flow behind its cookie can say.
const BROWSER = { id: "(browser)", scopes: [], claims: {}, host: false, anonymous: true };

export function addRoutes(
  accounts: readonly Account[],
  config: ServerConfig,
  app: Hono<Bindings>,
  gate: Gate,
): void {
  const named = (handler: Handler) => (c: Context<Bindings>) => {
    const account = accounts.find(({ name }) => name === c.req.param("name"));
    return account
      ? handler(c, account)
      : refusal(404, "This Worker uses no account of that name.");
  };
  app.on(
    ["GET", "POST", "DELETE"],
    "/connections/:name",
    named((c, account) =>
      gate((request, source) => answerHost(config, account, request, source))(c),
    ),
  );
  app.get(
    "/connections/:name/callback",
    named((c, account) =>
      finishInBrowser(config, account, c.req.raw, {
        env: c.env,
        caller: BROWSER,
        headers: c.req.raw.headers,
        slots: config.slots,
        waitUntil: (work) => c.executionCtx.waitUntil(work),
      }),
    ),
  );
  app.get("/connections/:name/style.css", () => pageFile("style.css", false));
  app.get(
    "/connections/:name/client.json",
    named((c, account) => {
      const { redirectUri, clientUrl } = returnOf(c.req.raw, account);
      return Response.json({ client_id: clientUrl, ...clientMetadata(redirectUri) });
    }),
  );
}
