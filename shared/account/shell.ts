import { html } from "hono/html";
import { pageResponse, wholePage } from "./page-response.ts";
import { SCRIPT } from "./script.ts";
import { GUEST, signInForm } from "./sign-in-form.ts";
import { STYLE } from "./style.ts";

/** The page before sign-in, and its files. They hold no data, and are the same for every link. */
export async function pageFile(name: string, redirects: boolean): Promise<Response> {
  if (name === "style.css") return pageResponse("text/css", STYLE);
  if (name === "script.js") return pageResponse("text/javascript", SCRIPT);
  const body = html`<script type="module" src="script.js"></script>
    <header>
      <a href="./">toolmask</a>
      <span id="signed-in" hidden>
        <button id="show-all" ${name === GUEST && "disabled"}>Show all</button>
        <button id="refresh">Refresh</button>
        <button id="sign-out">Sign out</button>
      </span>
    </header>
    <main>
      <p id="problem" class="notice bad" role="alert"></p>
      ${signInForm(name === GUEST ? "guest" : "key", redirects)}
      <div id="view"></div>
      <noscript>Only the user can sign in here, in a browser with JavaScript.</noscript>
    </main>`;
  return pageResponse("text/html", await wholePage("Your account", body));
}
