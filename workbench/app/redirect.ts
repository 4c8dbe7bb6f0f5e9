// Signs in through the gateway's built-in sign-in, as its account page does: OAuth with PKCE.
import { encode } from "jose/base64url";
import { GATEWAY } from "./api.ts";
import { replaceAddress } from "./navigation.ts";

const STEPS = `${GATEWAY}account/sign-in/`;

async function post(step: string, fields: Record<string, string>): Promise<string> {
  const response = await fetch(STEPS + step, { method: "POST", body: new URLSearchParams(fields) });
  if (response.ok) return response.text();
  throw new Error(((await response.json()) as { error: { message: string } }).error.message);
}

/** A gateway without the sign-in has no such route. */
export const offersRedirect = (): Promise<boolean> =>
  fetch(`${STEPS}offered`).then(
    async (response) => (await response.text()) === "true",
    () => false,
  );

export async function startRedirect(): Promise<void> {
  const [state, verifier] = [crypto.randomUUID(), crypto.randomUUID() + crypto.randomUUID()];
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(verifier));
  const challenge = encode(new Uint8Array(digest));
  sessionStorage.setItem("redirect", JSON.stringify({ state, verifier, from: location.hash }));
  location.assign(await post("start", { state, challenge, workbench: "" }));
}

/** The token, if the person has just come back. A code counts only in the tab that asked for it. */
export async function finishRedirect(): Promise<string | undefined> {
  const back = new URLSearchParams(location.search);
  if (!back.has("state")) return undefined;
  const begun = JSON.parse(sessionStorage.getItem("redirect") ?? "{}") as Record<string, string>;
  sessionStorage.removeItem("redirect");
  replaceAddress(`./${begun.from ?? ""}`);
  const code = begun.state === back.get("state") && back.get("code");
  if (!code) throw new Error("You are not signed in.");
  return post("finish", { code, verifier: begun.verifier! });
}
