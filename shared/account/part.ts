import type { Hono } from "hono/tiny";
import type { ServerConfig } from "../server/config.ts";
import type { Bindings, Gate } from "../server/serve.ts";
import { addPage } from "./routes.ts";
import type { PageParts, PageSignIn } from "./routes.ts";
import type { Section } from "./section.ts";

/** What one feature adds to the page. Each brings the page too, so other Workers carry none of it. */
export interface AccountPart extends PageParts {
  addPage(parts: readonly PageParts[], config: ServerConfig, app: Hono<Bindings>, gate: Gate): void;
}

declare module "../server/config.ts" {
  interface OAuthSlot {
    readonly account?: AccountPart;
  }
}
declare module "../policy/conversation.ts" {
  interface StateSlot {
    readonly account: AccountPart;
  }
}
declare module "../upstreams/connection.ts" {
  interface ConnectionsSlot {
    readonly account: AccountPart;
    addRoutes(config: ServerConfig, app: Hono<Bindings>, gate: Gate): void;
  }
}

export function accountPart(sections: readonly Section[], signIn?: PageSignIn): AccountPart {
  return { sections, signIn, addPage };
}
