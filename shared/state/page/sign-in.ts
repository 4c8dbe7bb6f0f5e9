import { CONVERSATION_HEADER } from "../../policy/conversation.ts";

const WAYS = {
  key: {
    label: "Key or token",
    header: "authorization",
    prefix: "Bearer ",
    hint: "Use the one that your agent connects with. For a Worker on this machine, it is in the file <code>.toolmask/local-key</code> of the project.",
  },
  guest: {
    label: "Conversation id",
    header: CONVERSATION_HEADER,
    prefix: "",
    hint: `Your agent connects without a key, so use the <code>${CONVERSATION_HEADER}</code> in its settings.`,
  },
};

/** The form names the header in which the script sends what the person enters. */
export function signInForm(way: keyof typeof WAYS): string {
  const { label, header, prefix, hint } = WAYS[way];
  return `<form id="sign-in" class="card" data-header="${header}" data-prefix="${prefix}">
  <h1>Sign in</h1>
  <p>See what your agent wants to do, and what it has read.</p>
  <label>${label} <input type="password" autocomplete="off" required autofocus></label>
  <button class="primary">Sign in</button>
  <p class="hint">${hint} Never paste it into the chat.</p>
</form>`;
}
