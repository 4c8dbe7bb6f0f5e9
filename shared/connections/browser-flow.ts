import { html } from "hono/html";
import { parse, serialize } from "hono/utils/cookie";
import { baseOf } from "../account/base.ts";
import { pageResponse, wholePage } from "../account/page-response.ts";
import type { CallSource } from "../mask/types.ts";
import { audit } from "../server/audit.ts";
import type { ServerConfig } from "../server/config.ts";
import { toMaskError } from "../util/errors.ts";
import type { Account, Return } from "./account.ts";
import { Refusal } from "./authorization-code.ts";
import { beginFlow, finishFlow, FLOW_MS } from "./flow.ts";
import type { Connection } from "./store.ts";

const COOKIE = /^([\da-f]{64})\.([\da-f-]{36})$/;
const NOT_YOURS =
  "This was begun in another browser, has expired or was used already. Open your agent's link again.";

/** Each account has addresses of its own, so that one server's answer cannot pass for another's. */
export function returnOf(request: Request, { name }: Account): Required<Return> {
  const place = `${baseOf(request)}/connections/${encodeURIComponent(name)}`;
  return { redirectUri: `${place}/callback`, clientUrl: `${place}/client.json` };
}

const isSecure = ({ url }: Request): boolean => url.startsWith("https:");

/** The prefix keeps a neighbouring host from planting its own flow in someone's browser. */
function cookieName(request: Request, state: string): string {
  return `${isSecure(request) ? "__Host-" : ""}toolmask-connect-${state}`;
}

/** For a browser whose person is verified. The cookie is how the return knows that browser again. */
export async function beginInBrowser(
  connection: Connection,
  scopes: readonly string[],
  request: Request,
): Promise<{ redirect: string; cookie: string }> {
  const browser = crypto.randomUUID();
  const back = returnOf(request, connection.account);
  const { url, state } = await beginFlow(connection, scopes, back, browser);
  const cookie = serialize(cookieName(request, state), `${connection.ownerId}.${browser}`, {
    path: "/",
    httpOnly: true,
    secure: isSecure(request),
    sameSite: "Lax",
    maxAge: FLOW_MS / 1000,
  });
  return { redirect: url, cookie };
}

/** Answers the browser that comes back from the third party. */
export async function finishInBrowser(
  config: ServerConfig,
  account: Account,
  request: Request,
  source: CallSource,
): Promise<Response> {
  const { name } = account;
  const query = new URL(request.url).searchParams;
  const cookies = parse(request.headers.get("cookie") ?? "");
  const cookie = cookies[cookieName(request, query.get("state") ?? "")];
  const [, ownerId, browser] = COOKIE.exec(cookie ?? "") ?? [];
  const failed = (status: number, text: string): Promise<Response> =>
    outcomePage(status, `${name} is not connected`, text);
  try {
    if (ownerId && (await finishFlow(config, { source, ownerId, account }, query, browser)))
      return outcomePage(
        200,
        `${name} is connected`,
        "Go back to your agent, and tell it to go on.",
      );
    return failed(400, NOT_YOURS);
  } catch (thrown) {
    const { kind: outcome, facts } = toMaskError(thrown);
    audit(config, { event: "denied", outcome, detail: facts.detail }, source);
    if (!(thrown instanceof Refusal))
      return failed(502, "Something failed on the way. Open your agent's link again.");
    if (thrown.code === "access_denied") return failed(400, "You did not give access.");
    return failed(400, `${name} refused with "${thrown.code}". Open your agent's link again.`);
  }
}

async function outcomePage(status: number, title: string, text: string): Promise<Response> {
  const body = html`<header>toolmask</header>
    <main class="card">
      <h1>${title}</h1>
      <p>${text}</p>
      <p class="hint"><a href="../../account/">See your account</a></p>
    </main>`;
  return pageResponse("text/html", await wholePage(title, body), status);
}
