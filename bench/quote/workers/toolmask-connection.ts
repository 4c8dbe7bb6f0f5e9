import { env, serve } from "toolmask";
import { connectedAccount, signIn } from "toolmask/oauth";
import { signInServer } from "toolmask/sign-in";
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

const served = serve({
  masks: [labelledMask("stock_price", [], undefined, account)],
  state: conversations(),
  oauth: signIn(),
});

const server = signInServer();
export const { SignInObject } = server;

const SIGN_IN = /^(http:\/\/[^/]+(?:\/\.well-known\/[^/]+)?)\/sign-in/;

// On one machine the sign-in Worker has the same origin, under its name.
export default {
  fetch: (request: Request, env: object, context: unknown): Response | Promise<Response> =>
    SIGN_IN.test(request.url)
      ? server.fetch(new Request(request.url.replace(SIGN_IN, "$1"), request), env)
      : served.fetch(request, env, context),
};
