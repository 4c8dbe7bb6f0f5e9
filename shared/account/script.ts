/**
 * Runs in the browser. The key stays in a variable and in no cookie or storage: an agent that opens
 * the link in the person's own browser, or a page of another site, is never signed in.
 */
export const SCRIPT = `
const [card, view, problem, bar, all, redirect] = "sign-in view problem signed-in show-all redirect"
  .split(" ")
  .map((id) => document.getElementById(id));
const form = card.querySelector("form");
const field = form.querySelector("input");
const ref = () => location.pathname.split("/").pop();
let headers;
let busy = false;

/** Gives the answer, or shows why there is none. */
async function send(url, init) {
  if (busy) return;
  view.ariaBusy = busy = true;
  problem.textContent = "";
  let answer;
  try {
    const response = await fetch(url, { ...init, redirect: "error" });
    if (response.ok) answer = { text: await response.text(), headers: response.headers };
    else {
      if (response.status === 401) show("");
      problem.textContent = (await response.json()).error.message;
    }
  } catch {
    problem.textContent = "The server cannot be reached. Try again.";
  }
  if (problem.textContent) problem.scrollIntoView({ block: "nearest" });
  view.ariaBusy = busy = false;
  return answer;
}

async function load(action) {
  const query = new URLSearchParams({ ...Object.fromEntries(new URLSearchParams(location.search)), ...action });
  const answer = await send("./" + (ref() || "all") + "/view?" + query, { method: action ? "POST" : "GET", headers });
  if (!answer || !headers) return;
  show(answer.text);
  const next = answer.headers.get("x-toolmask-redirect");
  if (next) location.assign(next);
}

const post = (step, fields) => send("sign-in/" + step, { method: "POST", body: new URLSearchParams(fields) });

async function startSignIn() {
  const [state, verifier] = [crypto.randomUUID(), crypto.randomUUID() + crypto.randomUUID()];
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(verifier));
  const challenge = btoa(String.fromCharCode(...new Uint8Array(digest)))
    .replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  sessionStorage.signIn = JSON.stringify({ state, verifier, from: location.href });
  const answer = await post("start", { state, challenge });
  if (answer) location.assign(answer.text);
}

/** A code counts only in the tab that asked for it. */
async function finishSignIn(back) {
  const begun = JSON.parse(sessionStorage.signIn ?? "{}");
  sessionStorage.removeItem("signIn");
  const own = begun.state === back.get("state");
  history.replaceState(null, "", own ? begun.from : "./");
  if (!own || !back.has("code")) return void (problem.textContent = "You are not signed in.");
  const answer = await post("finish", { code: back.get("code"), verifier: begun.verifier });
  if (!answer) return;
  headers = { authorization: "Bearer " + answer.text };
  await load();
}

function show(html) {
  view.innerHTML = html;
  card.hidden = Boolean(html);
  all.hidden = all.disabled || !ref();
  bar.hidden = !html;
  field.value = "";
  if (!html) headers = undefined;
  // Never a button, so that a second Enter approves nothing.
  (view.querySelector("[tabindex]") ?? redirect ?? field).focus();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const secret = field.value.trim().replace(/^Bearer +/i, "");
  if (/[^ -~]/.test(secret)) {
    problem.textContent = "That has a character that no key has. Copy it again.";
    return;
  }
  headers = { [form.dataset.header]: form.dataset.prefix + secret };
  load();
});
view.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  // The second half of a double click would land on whatever has moved under the pointer.
  if (button && event.detail < 2) load({ action: button.name, value: button.value });
});
all.addEventListener("click", () => {
  history.replaceState(null, "", "./");
  load();
});
redirect?.addEventListener("click", startSignIn);
document.getElementById("refresh").addEventListener("click", () => load());
document.getElementById("sign-out").addEventListener("click", () => show(""));
addEventListener("pagehide", () => show(""));

const back = new URLSearchParams(location.search);
if (redirect && back.has("state")) finishSignIn(back);
`;
