import { html } from "hono/html";
import type { Html } from "./section.ts";

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "cross-origin-opener-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

/** A whole page. Its addresses are relative, so that they hold under a prefix. */
export async function wholePage(title: string, body: Html): Promise<string> {
  const page = await html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta name="robots" content="noindex" />
      <title>${title} · toolmask</title>
      <link rel="icon" href="data:," />
      <link rel="stylesheet" href="style.css" />
      ${body}
    </html>`;
  return page.toString();
}

export function pageResponse(type: string, text: string, status = 200, own = {}): Response {
  const headers = { ...HEADERS, ...own, "content-type": `${type}; charset=utf-8` };
  return new Response(text, { status, headers });
}
