import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { exportJWK, generateKeyPair, jwtVerify } from "jose";
import Provider from "oidc-provider";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { prepareRuntime } from "../../cli/local/runtime.ts";
import { readProject, selectWorkers, withDependencies } from "../../cli/project/config.ts";
import { callMask, defineMask, http, secret } from "../../shared/index.ts";
import { clientCredentials } from "../../shared/oauth/index.ts";
import { CLIENTS, rpc } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import { desktop } from "./desktop.ts";
import * as v from "valibot";

const REDIRECT = "http://127.0.0.1/callback";
const SCOPES = ["read", "write", "orders:read"];
const keys = await generateKeyPair("RS256", { extractable: true });
const stops: (() => unknown)[] = [];
let issuer: string;
const urls: Record<string, string> = {};

async function listen() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, port: (server.address() as AddressInfo).port };
}

/** The Worker must be told its URL, so its port is chosen first. */
async function startWorker(config: string, name: string) {
  const { server, port } = await listen();
  urls[name] = `http://127.0.0.1:${port}/${name}/mcp`;
  const project = readProject(join(import.meta.dirname, config));
  const start = await prepareRuntime({
    project,
    workers: withDependencies(project, selectWorkers(project, [name])),
    vars: (worker) => ({ ...worker.config.vars, OAUTH_ISSUER: issuer, OAUTH_RESOURCE: urls[name] }),
    log: () => {},
  });
  await once(server.close(), "close");
  stops.push((await start({ migrations: true, port })).close);
}

beforeAll(async () => {
  const { server, port } = await listen();
  issuer = `http://127.0.0.1:${port}`;
  const provider = new Provider(issuer, {
    jwks: { keys: [await exportJWK(keys.privateKey)] },
    scopes: ["openid", "offline_access", ...SCOPES],
    clients: [
      {
        client_id: "worker",
        client_secret: "a secret: 100%",
        grant_types: ["client_credentials"],
        response_types: [],
      },
    ],
    // A client registers with the scopes of its first sign-in, and could never step up from them.
    extraClientMetadata: {
      properties: ["scope"],
      validator: (_context, _key, _value, metadata) => {
        delete metadata.scope;
      },
    },
    extraTokenClaims: () => ({ tenant: "acme", customer: "c2" }),
    features: {
      registration: { enabled: true },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: () => ({ scope: SCOPES.join(" "), accessTokenFormat: "jwt" }),
      },
    },
  });
  const handle = provider.callback();
  server.on("request", (request, response) => void handle(request, response));
  stops.push(() => server.close().closeAllConnections());
  await startWorker("../oauth/fixture/wrangler.toml", "guarded");
  await startWorker("../../wrangler.toml", "storefront");
});
afterAll(() => Promise.all(stops.map((stop) => stop())));

/** Does what a person does in a browser: logs in and consents. */
async function browse(start: URL) {
  const cookies = new Map<string, string>();
  let [url, body]: [string, URLSearchParams?] = [start.href];
  while (!url.startsWith(REDIRECT)) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response: Response = await fetch(url, {
      method: body ? "POST" : "GET",
      body,
      headers,
      redirect: "manual",
    });
    for (const cookie of response.headers.getSetCookie())
      cookies.set(cookie.split("=")[0]!, cookie.split(";")[0]!);
    const page = await response.text();
    const location = response.headers.get("location");
    const prompt = /name="prompt" value="(\w+)"/.exec(page)?.[1];
    if (!location && !prompt) throw new Error(page);
    if (location) url = new URL(location, url).href;
    body = location
      ? undefined
      : new URLSearchParams({ prompt: prompt!, login: "user-1", password: "any" });
  }
  if (url.includes("error=")) throw new Error(`${start.href} led to ${url}`);
  return new URL(url).searchParams;
}

describe.each(CLIENTS)("the %s client", (version) => {
  test("signs in, steps up, and cannot choose a tenant by header", async () => {
    const user = desktop(urls.guarded!, version, browse, REDIRECT);
    await expect(user.connect()).rejects.toThrow(/Unauthorized/i);
    expect(await user.signIn()).toBe("read");
    const call = await user.connect();
    expect(await call("read")).toEqual({ tenant: "acme", user: "user-1" });

    await expect(call("write")).rejects.toThrow(/Unauthorized/i);
    expect(await user.signIn()).toBe("read write");
    for (const name of ["write", "read"])
      expect(await call(name)).toEqual({ tenant: "acme", user: "user-1" });

    const headers = {
      authorization: `Bearer ${user.saved.tokens.access_token}`,
      "x-tenant-id": "globex",
    };
    const refused = await rpc(urls.guarded!, "tools/call", { name: "read" }, headers);
    expect([refused.status, await refused.text()]).toEqual([
      403,
      expect.stringContaining("contradicts"),
    ]);
    // It is good for one Worker alone.
    expect((await rpc(urls.storefront!, "tools/list", {}, headers)).status).toBe(401);
  });

  test("browses the storefront, and signs in only for its own orders", async () => {
    const user = desktop(urls.storefront!, version, browse, REDIRECT);
    const call = await user.connect();
    expect((await call("find_products", { name: "anvil" })).products).toHaveLength(1);
    await expect(call("my_orders")).rejects.toThrow(/Unauthorized/i);
    expect(await user.signIn()).toBe("orders:read");
    expect(await call("my_orders")).toBe(
      "|id|status|created_at|\n|-|-|-|\n|1002|delivered|2026-11-20T19:47:00Z|\ntotal: 1",
    );
  });
});

test("client credentials get a token with one operation's scope", async () => {
  const upstream = await startUpstream();
  onTestFinished(upstream.close);
  const resource = "https://api.example.com/";
  const auth = clientCredentials({
    tokenUrl: `${issuer}/token`,
    clientId: "worker",
    clientSecret: secret("SECRET"),
    resource,
  });
  const api = http({ name: "api", baseUrl: upstream.url, labels: [], auth });
  const ping = defineMask({
    name: "ping",
    version: "1.0.0",
    description: "Calls the API.",
    input: v.object({}),
    output: v.object({}),
    uses: { get: api.get("/", { upstreamScopes: ["read"], response: v.object({}) }) },
  }).run(({ call }) => call.get({}));
  await callMask(ping, {}, { env: { SECRET: "a secret: 100%" } });
  const { payload } = await jwtVerify(
    upstream.seen[0]!.headers.authorization!.slice(7),
    keys.publicKey,
  );
  expect(payload).toMatchObject({ client_id: "worker", scope: "read", aud: resource });
});
