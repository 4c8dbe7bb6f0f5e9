import type { ConsentDescription } from "@cloudflare/workers-oauth-provider";
import { html } from "hono/html";
import { pageResponse, wholePage } from "../account/page-response.ts";
import type { Html } from "../account/section.ts";
import type { Provider } from "./options.ts";
import { shortened } from "./shortened.ts";
import { workbenchUrl } from "./workers.ts";
import type { KnownWorker } from "./workers.ts";

// A form's redirects count as its action, and they lead to any client. An opener must stay, too,
// since hosted assistants open this page as a pop-up and wait for it.
const HEADERS = {
  "content-security-policy":
    "default-src 'none'; style-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
  "cross-origin-opener-policy": "unsafe-none",
};

const MAX_URL = 200;

export interface Consent {
  worker: KnownWorker;
  client: ConsentDescription;
  scope: string[];
  /** Stands for the request, which stays on the server. */
  handle: string;
  provider?: Provider;
  problem?: string;
}

async function page(status: number, title: string, content: Html): Promise<Response> {
  const body = html`<header>toolmask</header>
    <main>${content}</main>`;
  return pageResponse("text/html", await wholePage(title, body), status, HEADERS);
}

/** `back` tells the client that it was refused. */
export function problemPage(status: number, problem: string, back?: string): Promise<Response> {
  const content = html`<div class="card">
    <h1>You are not signed in</h1>
    <p class="notice bad">${problem}</p>
    ${back && html`<p><a href="${back}">Go back to ${new URL(back).host}</a></p>`}
  </div>`;
  return page(status, "Not signed in", content);
}

function aboutClient({ worker, client, scope }: Consent): Html {
  const tools = worker.tools.filter(({ scopes }) => scopes.every((one) => scope.includes(one)));
  const rows = tools.map(
    ({ name, writes }) =>
      html`<li>
        <code>${name}</code>
        <span class="${writes ? "state warn" : "hint"}">${writes ? "Makes changes" : "Reads"}</span>
      </li>`,
  );
  // A connection is the person's, so a new client can use it with no consent at the third party.
  const accounts = [...new Set(tools.flatMap((tool) => tool.accounts))];
  const loopback = html`<p class="notice warn">
    This gives access to a program on your computer, and any program can use that name. Go on only
    if you have just started to sign in from it.
  </p>`;
  return html`<h1>Allow <bdi>${shortened(client.clientName)}</bdi> to use ${worker.name}?</h1>
    <dl>
      <dt>Published by</dt>
      <dd>${client.clientDomain ?? "Unknown. The app chose its own name."}</dd>
      <dt>Access goes to</dt>
      <dd>
        <strong>${client.redirectHost}</strong>
        <span class="hint">${shortened(new URL(client.redirectUri).href, MAX_URL)}</span>
      </dd>
      <dt>For the server</dt>
      <dd>${worker.resource}</dd>
      ${
        scope.length > 0 &&
        html`<dt>With the scopes</dt>
          <dd><code>${scope.join(" ")}</code></dd>`
      }
    </dl>
    ${client.redirectIsLoopback && loopback}
    <h2>It can use ${worker.gateway ? "tools made from these" : "these tools"} as you</h2>
    <ul>
      ${rows}
    </ul>
    ${worker.gateway && html`<p>It can use <strong>every toolset that you may use</strong>, with your scopes for those.</p>`}
    ${accounts.length > 0 && html`<p>They act in the accounts that you connect, or have connected: <strong>${accounts.join(", ")}</strong>.</p>`}
    <p class="hint">
      Tools that are added later and need no other scope are included. You can take this back at
      ${worker.base}/account/
    </p>`;
}

export async function consentPage(consent: Consent, cookies: Headers): Promise<Response> {
  const { worker, client, handle, provider, problem } = consent;
  const forPage = client.clientId === worker.pageClient;
  const place = client.redirectUri === workbenchUrl(worker) ? "the workbench" : "your account";
  const verb = forPage ? "Sign in" : "Allow";
  const form = (content: Html): Html =>
    html`<form method="post">
      <input type="hidden" name="handle" value="${handle}" />${content}
    </form>`;
  // Nothing has the focus at first, so that a stray Enter allows nothing.
  const byProvider =
    provider &&
    form(
      html`<button name="answer" value="provider" class="primary">
          ${forPage ? "Sign in" : "Allow, and sign in"} with ${provider.name}
        </button>
        <p class="hint">
          ${provider.name} is asked only who you are: <code>${provider.scopes.join(" ")}</code>
        </p>`,
    );
  const byKey = form(
    html`<label>Your key <input type="password" name="key" autocomplete="off" required /></label>
      <button name="answer" value="key" class="${provider ? "" : "primary"}">${verb}</button>`,
  );
  const keyInstead = html`<details ${problem && "open"}>
    <summary>Use a key instead</summary>
    ${byKey}
  </details>`;
  const content = html`${problem && html`<p class="notice bad" role="alert">${problem}</p>`}
    <div class="card">
      ${forPage ? html`<h1>Sign in to ${place} at ${worker.name}</h1>` : aboutClient(consent)}
      ${byProvider} ${provider ? keyInstead : byKey}
      ${form(html`<button name="answer" value="deny">${forPage ? "Cancel" : "Deny"}</button>`)}
    </div>`;
  const response = await page(problem ? 403 : 200, forPage ? "Sign in" : "Allow access", content);
  response.headers.set("set-cookie", cookies.get("set-cookie")!);
  return response;
}
