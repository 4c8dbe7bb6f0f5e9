import { SCRIPT, STYLE } from "./built/app.js";

const SHELL = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>toolmask workbench</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="style.css">
<script type="module" src="script.js"></script>
<div id="app"></div>
<noscript>The workbench needs JavaScript.</noscript>
</html>`;

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#0f766e"/><path d="M5 7h14l-5.2 6v5l-3.6-1.5V13z" fill="#fff"/></svg>`;

const FILES = new Map<string, [type: string, text: string]>([
  ["/registry/", ["text/html", SHELL]],
  ["/registry/style.css", ["text/css", STYLE]],
  ["/registry/icon.svg", ["image/svg+xml", ICON]],
  ["/registry/script.js", ["text/javascript", SCRIPT]],
]);

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-cache",
};

/** The app's files. They hold no data, which comes from /registry/api, with a key. */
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
