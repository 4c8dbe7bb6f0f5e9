import { browser } from "./browser.ts";
import { STYLE } from "./style.ts";

const SHELL = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>toolmask workbench</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="style.css">
<script type="module" src="script.js"></script>
<main id="door" hidden>
  <form class="card">
    <p class="brand"><img src="icon.svg" alt="">toolmask</p>
    <h1>Sign in to the workbench</h1>
    <label>Key or token <input name="key" type="password" autocomplete="off" required></label>
    <button class="primary">Sign in</button>
    <div class="result" aria-live="assertive"></div>
    <p class="hint">It needs the scope <code>registry:read</code>, and stays in this tab.
      Under <code>toolmask dev</code>, use the key in <code>.toolmask/local-key</code>.</p>
  </form>
</main>
<div id="app"></div>
<p id="notice" role="status"></p>
<noscript>The workbench needs JavaScript.</noscript>
</html>`;

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#0f766e"/><path d="M5 7h14l-5.2 6v5l-3.6-1.5V13z" fill="#fff"/></svg>`;

const FILES = new Map<string, [type: string, text: string]>([
  ["/registry/", ["text/html", SHELL]],
  ["/registry/style.css", ["text/css", STYLE]],
  ["/registry/icon.svg", ["image/svg+xml", ICON]],
  ["/registry/script.js", ["text/javascript", `(${browser.toString()})();`]],
]);

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-cache",
};

/** The sign-in page and its files. All else comes from /registry/api/pages, with a key. */
export function page(request: Request): Response {
  const { pathname } = new URL(request.url);
  // Relative, so that it holds under a prefix.
  if (pathname === "/registry")
    return new Response(null, { status: 308, headers: { location: "registry/" } });
  const file = FILES.get(pathname);
  if (!file) return new Response("Not found. The workbench is at /registry/.", { status: 404 });
  const [type, text] = file;
  return new Response(text, { headers: { ...HEADERS, "content-type": `${type}; charset=utf-8` } });
}
