import { env, serve } from "toolmask";
import { connectedAccount, oauth } from "toolmask/oauth";
import { conversations } from "toolmask/state";
import { labelledMask } from "../mask.ts";

export { ConversationObject } from "toolmask/state";

const account = connectedAccount({
  name: "quotes",
  authorizeUrl: env("PROVIDER"),
  tokenUrl: env("PROVIDER"),
  clientId: "bench",
  scopes: ["quotes:read"],
});

export default serve({
  masks: [labelledMask("stock_price", [], undefined, account)],
  state: conversations(),
  oauth: oauth({ issuer: env("ISSUER"), resource: env("RESOURCE"), jwks: env("JWKS") }),
});
