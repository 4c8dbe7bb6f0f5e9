import { auth } from "@modelcontextprotocol/sdk/client/auth.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { KEYS, startGateway } from "../registry/setup.ts";
import { keyEntry, rpc } from "../support/clients.ts";
import { bearer, callWith, CONFIG, openConsent, REDIRECT, sentTo } from "./support.ts";

test("with host names of their own, a client signs in to a gateway, and gets no editor's rights", async () => {
  const person = keyEntry("key-1", "user-1", ["read", "team", "registry:edit"], { tenant: "acme" });
  const vars = { SIGN_IN_URL: "https://sign-in.example", TOOLMASK_API_KEYS: [...KEYS, person] };
  const gateway = await startGateway({ config: CONFIG, only: ["zone"], vars });
  const { origin, close } = gateway.workers;
  onTestFinished(close);
  await gateway.publish("helper", { scopes: ["team"], tools: [{ use: "who_am_i@1.0.0" }] });

  const local = fetch;
  const routed = vi
    .spyOn(globalThis, "fetch")
    .mockImplementation((url, init) =>
      local(`${origin}/zone/${new Request(url).url.slice("https://".length)}`, init),
    );
  onTestFinished(() => routed.mockRestore());

  const saved: Record<string, any> = {};
  const client = {
    redirectUrl: REDIRECT,
    clientMetadata: { redirect_uris: [REDIRECT] },
    clientInformation: () => saved.client,
    saveClientInformation: (value: object) => void (saved.client = value),
    tokens: () => undefined,
    saveTokens: (value: object) => void (saved.tokens = value),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (value: string) => void (saved.verifier = value),
    redirectToAuthorization: ({ href }: URL) => void (saved.consent = href),
  };
  const serverUrl = "https://gateway.example/agents/helper/mcp";
  await auth(client, { serverUrl });
  const consent = await openConsent(saved.consent);
  expect(consent.page).toContain("every toolset that you may use");
  // A URL that no token can be for fails by itself, and leaves the sign-in working.
  const odd = await fetch("https://gateway.a{b.example/.well-known/oauth-protected-resource/");
  expect(odd.status).toBe(500);
  const answer = await consent.withKey("key-1");
  expect(answer.status, await answer.text()).toBe(303);
  await auth(client, { serverUrl, authorizationCode: sentTo(answer).searchParams.get("code")! });
  expect(saved.tokens.scope).toBe("read team");
  expect(await callWith(serverUrl, saved.tokens)).toEqual({ tenant: "acme", user: "key:user-1" });

  const listed = await rpc(serverUrl, "tools/list", {}, bearer(saved.tokens));
  expect((await listed.json()).result.tools).toMatchObject([
    { securitySchemes: [{ scopes: ["read"] }] },
  ]);

  const elsewhere = await fetch("https://sign-in.other.example/authorize");
  expect(await elsewhere.text()).toContain("This sign-in is at https://sign-in.example.");
});
