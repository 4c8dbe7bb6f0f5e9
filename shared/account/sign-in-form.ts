import { html, raw } from "hono/html";
import { CONVERSATION_HEADER } from "../policy/conversation.ts";
import type { Html } from "./section.ts";

/** The page of every caller without a key, who signs in with the conversation's id. */
export const GUEST = "guest";

const WAYS = {
  key: {
    label: "Key or token",
    header: "authorization",
    prefix: "Bearer ",
    hint: "Use the one that your agent connects with.",
  },
  guest: {
    label: "Conversation id",
    header: CONVERSATION_HEADER,
    prefix: "",
    hint: `Your agent connects without a key, so use the <code>${CONVERSATION_HEADER}</code> in its settings.`,
  },
};

/** The form names the header in which the script sends what the person enters. */
export function signInForm(way: keyof typeof WAYS, hasSignIn: boolean): Html {
  const { label, header, prefix, hint } = WAYS[way];
  const redirects = hasSignIn && way === "key";
  const form = html`<form data-header="${header}" data-prefix="${prefix}">
    <label>${label} <input type="password" autocomplete="off" required autofocus /></label>
    <button class="${redirects ? "" : "primary"}">${redirects ? "Use this key" : "Sign in"}</button>
    <p class="hint">${raw(hint)} Never paste it into the chat.</p>
  </form>`;
  const both = html`<button id="redirect" class="primary">Sign in</button>
    <details>
      <summary>My agent does not sign in. It has a key in its settings</summary>
      ${form}
    </details>`;
  return html`<div id="sign-in" class="card">
    <h1>Sign in</h1>
    <p>See what your agents want to do, what they have read, and what they have access to.</p>
    ${redirects ? both : form}
  </div>`;
}
