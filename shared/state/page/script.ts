/**
 * Runs in the browser. The key stays in a variable and in no cookie or storage: an agent that opens
 * the link in the person's own browser, or a page of another site, is never signed in.
 */
export const SCRIPT = `
const [form, view, problem, bar] = ["sign-in", "view", "problem", "signed-in"].map((id) =>
  document.getElementById(id),
);
const field = form.querySelector("input");
let headers;
let busy = false;

async function load(query) {
  if (busy) return;
  view.ariaBusy = busy = true;
  problem.textContent = "";
  try {
    const url = location.pathname + "/view" + (query ? "?" + new URLSearchParams(query) : "");
    const response = await fetch(url, { method: query ? "POST" : "GET", headers, redirect: "error" });
    if (response.ok) show(await response.text());
    else {
      if (response.status === 401) show("");
      problem.textContent = (await response.json()).error.message;
    }
  } catch {
    problem.textContent = "The server cannot be reached. Try again.";
  }
  if (problem.textContent) problem.scrollIntoView({ block: "nearest" });
  view.ariaBusy = busy = false;
}

function show(html) {
  view.innerHTML = html;
  form.hidden = Boolean(html);
  bar.hidden = !html;
  field.value = "";
  if (!html) headers = undefined;
  // Never a button, so that a second Enter approves nothing.
  (view.querySelector("[tabindex]") ?? field).focus();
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
document.getElementById("refresh").addEventListener("click", () => load());
document.getElementById("sign-out").addEventListener("click", () => show(""));
addEventListener("pagehide", () => show(""));
`;
