import { secret } from "toolmask";
import { mcp } from "toolmask/mcp";
import { mcpAccount } from "toolmask/oauth";
import { expect, onTestFinished, test } from "vitest";
import { explain } from "../../cli/explain.ts";
import { liveOffer } from "../../cli/pin/offer.ts";
import { discover } from "../../shared/connections/discover.ts";
import { linkIn, ORIGIN } from "../state/approval/support.ts";
import { startUpstream } from "../support/upstream.ts";
import { TOOL } from "./service.ts";
import { world } from "./world.ts";

test("each user registers, consents and has an upstream session of their own", async () => {
  const { call, connect, service, page, restart } = await world();
  const join = async (key: string, user = key) =>
    connect((await call("whoami", key)).text, key, user, "notes");
  const [ada, bob] = [await join("ada"), await join("bob")];
  expect(ada).toMatchObject({ scope: "notes", resource: `${service.url}/mcp` });
  expect(ada.client_id).not.toBe(bob.client_id);
  expect((await call("whoami")).text).toBe("ada in the session of ada");
  expect((await call("whoami", "bob")).text).toBe("bob in the session of bob");

  restart();
  service.expireAll();
  expect((await call("whoami")).text).toBe("ada in the session of ada");
  expect(service.count('"initialize"')).toBe(2);

  await page("/", "ada", "disconnect", "notes");
  await join("ada", "ada-at-work");
  expect((await call("whoami")).text).toBe("ada-at-work in the session of ada-at-work");
  service.revokeAll();
  expect((await call("whoami")).text).toContain("connect it at");
});

test("a metadata document is preferred to registering, and a given client to both", async () => {
  const own = await world();
  const given = await world((issuer) => ({
    client: { issuer, id: "app", secret: secret("APP_SECRET") },
    scopes: ["own"],
  }));
  const asked = [];
  for (const { call, connect, service } of [own, given]) {
    service.state.metadata = {
      client_id_metadata_document_supported: true,
      token_endpoint_auth_methods_supported: ["client_secret_post", "none"],
      scopes_supported: ["offline_access"],
    };
    asked.push(await connect((await call("whoami")).text, "ada", "ada", "notes"));
    expect([(await call("whoami")).isError, service.count("/register")]).toEqual([undefined, 0]);
  }
  const client_id = `${ORIGIN}/connections/notes/client.json`;
  expect(asked).toMatchObject([
    { client_id, scope: "notes offline_access", prompt: "consent" },
    { client_id: "app", scope: "offline_access own" },
  ]);
  expect(await (await own.fetch(client_id)).json()).toMatchObject({
    client_id,
    redirect_uris: [asked[0]!.redirect_uri],
  });
});

test.each([
  [{ code_challenge_methods_supported: undefined }, {}, "does not offer PKCE"],
  [{ issuer: "https://other.example.com" }, {}, "ssuer"],
  [{ registration_endpoint: undefined }, {}, "lets no client register"],
  [{ authorization_endpoint: "http://id.example.com/authorize" }, {}, "must be an https:// URL"],
  [{}, { resource: "https://other.example.com/mcp" }, "for another address"],
])("a server with %j %j is refused", async (metadata, resource, cause) => {
  const { call, page, service, records } = await world();
  Object.assign(service.state, { metadata, resource });
  const pressed = await page(linkIn((await call("whoami")).text), "ada", "connect", "notes");
  expect([pressed.consentAt, pressed.html.includes("could not start")]).toEqual([null, true]);
  expect(records.at(-1).detail).toContain(cause);
});

test("an answer from another issuer, or from none, is not traded for a token", async () => {
  const { call, page, comeBack, service } = await world();
  const link = linkIn((await call("whoami")).text);
  for (const iss of ["&iss=https://other.example.com", ""]) {
    const { consentAt, cookie } = await page(link, "ada", "connect", "notes");
    const back = service.consent(consentAt, "ada").replace(/&iss=.*/, iss);
    expect((await comeBack(back, cookie)).status).toBe(400);
  }
  expect(service.count("/token")).toBe(0);
});

test("a remote server cannot send its sign-in to this machine, and a client stays with its issuer", async () => {
  const { service } = await world();
  const back = { redirectUri: `${ORIGIN}/back` };
  const metadata = {
    resource: "https://mcp.example.com/mcp",
    authorization_servers: [service.url],
  };
  const binding = { fetch: async () => Response.json(metadata) };
  await expect(discover({ url: metadata.resource, binding }, [], back)).rejects.toMatchObject({
    facts: { detail: expect.stringContaining("points at this machine") },
  });
  expect(service.seen).toEqual([]);
  const client = { issuer: "https://id.example.com", id: "app" };
  await expect(discover({ url: `${service.url}/mcp`, client }, [], back)).rejects.toMatchObject({
    facts: { detail: expect.stringContaining("is for https://id.example.com") },
  });
});

test("a refused secret of a given client is the operator's to mend, and asks nobody", async () => {
  const { call, connect, service, env } = await world((issuer) => ({
    client: { issuer, id: "app", secret: secret("APP_SECRET") },
  }));
  service.state.metadata = { token_endpoint_auth_methods_supported: ["client_secret_post"] };
  await connect((await call("whoami")).text, "ada", "ada", "notes");
  service.expireAll();
  env.APP_SECRET = "a slip";
  expect((await call("whoami")).text).toContain("not set up correctly");
  env.APP_SECRET = "app-secret";
  expect((await call("whoami")).text).toBe("ada in the session of ada");
});

test("the token that pins reaches neither the lock file nor an error", async () => {
  const token = "pin-token-0123456789";
  let lists = true;
  const server = await startUpstream(({ body, headers }, response) => {
    const { id, method } = JSON.parse(body || "{}");
    const said = `You sent ${headers.authorization}.`;
    const about = { capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } };
    const answer =
      method === "initialize"
        ? { result: { protocolVersion: "2025-11-25", ...about } }
        : method === "tools/list" && lists
          ? { result: { tools: [{ ...TOOL, name: "whoami", description: said }] } }
          : { error: { code: -32601, message: said } };
    return id === undefined ? response.writeHead(202).end() : { jsonrpc: "2.0", id, ...answer };
  });
  onTestFinished(server.close);
  const lock = { format: 1, tools: {} } as const;
  const notes = mcp({ name: "notes", url: server.url, lock, labels: [], auth: mcpAccount() });
  const offer = () => liveOffer(".", notes as never, { TOOLMASK_PIN_TOKEN_NOTES: token });
  expect((await offer()).tools.get("whoami")!.description).toBe("You sent Bearer [redacted].");
  lists = false;
  expect(await offer().catch(explain)).toContain("You sent Bearer [redacted].");
});
