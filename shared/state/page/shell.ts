import { GUEST } from "./link.ts";
import { SCRIPT } from "./script.ts";
import { signInForm } from "./sign-in.ts";
import { STYLE } from "./style.ts";

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "cross-origin-opener-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

// Its addresses are relative, so that they hold under a prefix.
const layout = (signIn: string): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<title>Your agent · toolmask</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="style.css">
<script type="module" src="script.js"></script>
<header>
  toolmask
  <span id="signed-in" hidden><button id="refresh">Refresh</button><button id="sign-out">Sign out</button></span>
</header>
<main>
  <p id="problem" class="notice bad" role="alert"></p>
  ${signIn}
  <div id="view"></div>
  <noscript>Only the user can sign in here, in a browser with JavaScript.</noscript>
</main>
</html>`;

export function pageResponse(type: string, text: string): Response {
  return new Response(text, { headers: { ...HEADERS, "content-type": `${type}; charset=utf-8` } });
}

/** The page before sign-in, and its files. They hold no data, and are the same for every link. */
export function pageFile(name: string): Response {
  if (name === "style.css") return pageResponse("text/css", STYLE);
  if (name === "script.js") return pageResponse("text/javascript", SCRIPT);
  return pageResponse("text/html", layout(signInForm(name === GUEST ? "guest" : "key")));
}
