import { mkdtempSync, rmSync } from "node:fs";
import { request as send } from "node:http";
import type { IncomingMessage, ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { prepareRuntime } from "../../cli/local/runtime.ts";
import type { Runtime } from "../../cli/local/runtime.ts";
import { readProject, selectWorkers } from "../../cli/project/config.ts";
import { admission } from "../../shared/sign-in/admission.ts";
import { lowerCase } from "../../shared/sign-in/lower-case.ts";
import { listen } from "../cli/project.ts";
import { cachedBundle } from "../support/bundles.ts";
import { callWith, CONFIG, cookiesOf, KEYS, oauthClient, sentTo } from "./support.ts";

/** The part of GitHub that a sign-in uses. The code is the login of whoever signs in. */
async function github(request: IncomingMessage, response: ServerResponse) {
  const body = new URLSearchParams((await request.toArray()).join(""));
  const login = request.headers.authorization?.slice("Bearer ".length);
  const good = body.get("client_secret") === "secret" && body.has("code_verifier");
  const answers: Record<string, unknown> = {
    "/login/oauth/access_token": good
      ? { access_token: body.get("code"), token_type: "bearer" }
      : { error: "incorrect_client_credentials" },
    "/api/v3/user": { id: 7, login },
    "/api/v3/user/emails": [
      { email: "A@Acme.example", primary: true, verified: login !== "unverified" },
    ],
    "/api/v3/user/orgs": login === "outsider" ? [] : [{ login: "Acme" }],
  };
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify(answers[request.url!.split("?")[0]!]));
}

test("people are admitted by a rule or a key, and lose access with it, whatever tokens they hold", async () => {
  const persist = mkdtempSync(join(tmpdir(), "toolmask-sign-in-"));
  onTestFinished(() => rmSync(persist, { recursive: true }));
  const GITHUB_URL = await listen((...args) => void github(...args));
  const project = readProject(CONFIG);
  // A token names its Worker's URL, so one front keeps that while the Workers restart behind it.
  let running: Runtime | undefined;
  onTestFinished(() => running?.close());
  const front = await relayTo(() => running!.origin);
  const deploy = async (vars: object) => {
    const start = await prepareRuntime({
      project,
      workers: selectWorkers(project, ["sign-in", "lobby"]),
      vars: () => ({ GITHUB_URL, CLIENT_SECRET: "secret", ...vars }),
      log: () => {},
      persist,
      bundle: cachedBundle,
    });
    await running?.close();
    running = await start({ migrations: false });
  };
  const call = (tokens: object) => callWith(`${front}/lobby/mcp`, tokens);

  await deploy({ SETUP: "github", TOOLMASK_API_KEYS: KEYS });
  const app = await oauthClient(front, "lobby");
  const comeBack = async (login: string, headers?: object) => {
    const left = await (await app.consent()).answer({ answer: "provider" });
    const { redirect_uri, state } = Object.fromEntries(sentTo(left).searchParams);
    const init = { headers: { cookie: cookiesOf(left), ...headers }, redirect: "manual" } as const;
    return fetch(`${redirect_uri}?code=${login}&state=${state}`, init);
  };
  for (const login of ["outsider", "unverified"])
    expect(await (await comeBack(login)).text()).toContain("is not admitted to lobby");
  expect(await (await comeBack("member", { cookie: "" })).text()).toContain(
    "not started in this browser",
  );
  const member = await app.redeem(await comeBack("member"));
  const [one, two] = [await app.signIn("key-1"), await app.signIn("key-2")];
  expect(member.scope).toBe("read");
  expect(await call(member)).toEqual({ tenant: "acme", user: "7" });
  expect(await call(one)).toEqual({ tenant: "acme", user: "key:user-1" });

  // No rule, one key less, and another tenant for the other.
  await deploy({
    SETUP: "closed",
    TOOLMASK_API_KEYS: [{ ...KEYS[1], claims: { tenant: "acme" } }],
  });
  expect(await call(two)).toEqual({ tenant: "acme", user: "key:user-2" });
  expect(await call(await app.refresh(two))).toEqual({ tenant: "acme", user: "key:user-2" });
  for (const tokens of [member, one])
    expect([await call(tokens), (await app.refresh(tokens)).error]).toEqual([401, "invalid_grant"]);
  expect((await comeBack("member")).status).toBe(403);
});

function admitting(verdict: unknown, sub = "7") {
  const options: any = { provider: { issuer: () => "https://id.example" }, admit: () => verdict };
  const proof = {
    format: 1,
    issuer: "https://id.example",
    sub,
    person: { sub, claims: {} },
  } as const;
  return admission(options, proof, { name: "lobby" } as never, {});
}

test.each([
  [true],
  [[]],
  [{ allowed: false }],
  [new Response(null, { status: 403 })],
  [{ scopes: "read" }],
])("a rule that returns %o admits nobody", async (verdict) => {
  await expect(admitting(verdict)).rejects.toMatchObject({
    facts: { detail: expect.stringContaining("must return") },
  });
});

test("nobody from a provider passes for the holder of a key, or of another address", async () => {
  expect(await admitting({})).toMatchObject({ claims: { sub: "7" } });
  expect(await admitting({}, "key:user-1")).toContain("could pass for a key's");
  expect(lowerCase("\u212Aim@Acme.example")).toBe("\u212Aim@acme.example");
});

/** Passes each request on with its Host header. */
function relayTo(origin: () => string) {
  return listen((request, response) => {
    const { method, headers } = request;
    const sent = send(origin() + request.url, { method, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    request.pipe(sent);
  });
}
