import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { bearer, load, printable, secret } from "../../shared/tooling.ts";
import type { Account, McpUpstream } from "../../shared/tooling.ts";

type Env = Record<string, unknown>;

const WAIT_MS = 300_000;
const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** Calls `use` with the upstream as the person at this terminal, if it needs each user's account. */
export async function asLoggedIn<Result>(
  upstream: McpUpstream,
  env: Env,
  use: (upstream: McpUpstream, env: Env) => Promise<Result>,
): Promise<Result> {
  const { name, auth } = upstream.options;
  if (!auth?.wants) return use(upstream, env);
  // A name of toolmask's own, so that no token which the shell has for another use is sent.
  const variable = `TOOLMASK_PIN_TOKEN_${name.toUpperCase().replace(/\W+/g, "_")}`;
  const withToken = {
    ...upstream,
    options: { ...upstream.options, auth: bearer(secret(variable)) },
  };
  if (env[variable]) return use(withToken, env);
  if (!process.env.BROWSER && !(process.stdin.isTTY && process.stderr.isTTY)) {
    throw new Error(
      `It needs a log-in in the browser. Run this in a terminal, or set ${variable} to an access token.`,
    );
  }
  const { accessToken, end } = await logIn(auth.wants.account, auth.wants.scopes, env);
  // The token is stored nowhere, so nothing needs it afterwards.
  return use(withToken, { ...env, [variable]: accessToken }).finally(end);
}

async function logIn(
  account: Account,
  wanted: readonly string[],
  env: Env,
): Promise<{ accessToken: string; end: () => Promise<boolean> }> {
  const { begin, finish, revoke } = await load.authorizationCode();
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  let timer: NodeJS.Timeout | undefined;
  try {
    const redirectUri = `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`;
    const found = await account.discover?.(env, wanted, { redirectUri });
    const provider = account.provider(env, found?.provider);
    const begun = await begin(provider, found?.scopes ?? wanted, redirectUri);
    const returned = new Promise<URLSearchParams>((resolve, reject) => {
      timer = setTimeout(() => reject(new Error("Nobody logged in within 5 minutes.")), WAIT_MS);
      server.on("request", (request, response) => {
        const query = URL.parse(request.url!, redirectUri)?.searchParams;
        if (query?.get("state") !== begun.state) return void response.writeHead(404).end();
        response.setHeader("content-type", "text/plain; charset=utf-8");
        response.end("You can close this tab, and go back to the terminal.", () => resolve(query));
      });
    });
    console.error(printable(`Log in to ${account.name} in your browser: ${begun.url}`));
    openBrowser(begun.url);
    const query = await returned;
    if (!found) query.delete("iss");
    const tokens = await finish(provider, begun, query);
    return { accessToken: tokens.accessToken, end: () => revoke(provider, tokens) };
  } finally {
    clearTimeout(timer);
    server.close().closeAllConnections();
  }
}

/** With no shell, since the server chose the address. If this fails, the address is on the screen. */
function openBrowser(url: string): void {
  const { BROWSER } = process.env;
  const [command, ...args] = BROWSER ? [BROWSER] : (OPENERS[process.platform] ?? ["xdg-open"]);
  spawn(command!, [...args, url], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}
