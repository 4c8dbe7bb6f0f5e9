import { expect, test } from "vitest";
import { agentConfig } from "../../shared/registry/gateway.ts";
import { answerMcp } from "../../shared/server/serve.ts";
import { handleIn } from "../runs/support.ts";
import { ORIGIN } from "../state/approval/support.ts";
import { world } from "./world.ts";

type World = Awaited<ReturnType<typeof world>>;

async function connectByHost({ api, service }: World, headers: object, user: string) {
  const begun = { redirect_uri: "https://host.example.com/back", scopes: ["read"] };
  const { url } = await api("POST", "host", headers, begun);
  await api("POST", "host", headers, { query: new URL(service.consent(url, user)).search });
}

async function longRun({ call, finishRun }: World, key: string, more: object = {}) {
  const run = handleIn((await call("job", key, more)).text);
  await finishRun();
  return call("get_run", key, { ...more, args: { run } });
}

test("a long run asks before it starts, and gives a link for a scope that it finds lacking", async () => {
  const made = await world();
  await made.connect((await made.call("job")).text);
  expect((await longRun(made, "ada")).text).toContain('"user":"ada"');
  const more = { args: { needs: "admin" } };
  expect((await made.connect((await longRun(made, "ada", more)).text)).scope).toBe("admin read");
  expect((await longRun(made, "ada", more)).text).toContain('"user":"ada"');
});

test("a host's long run acts for its user, and names the scopes that it finds lacking", async () => {
  const made = await world();
  const headers = { "x-user-id": "7", "x-tenant-id": "acme" };
  await connectByHost(made, headers, "seven");
  expect((await longRun(made, "host", { headers })).text).toContain('"user":"seven"');
  const { _meta } = await longRun(made, "host", { headers, args: { needs: "admin" } });
  expect(_meta["toolmask/connection"]).toEqual({ name: "Drive", scopes: ["admin", "read"] });
});

test("a long run outlasts a store that fails to give its grant", async () => {
  const made = await world();
  await made.connected();
  const run = handleIn((await made.call("job")).text);
  made.restart();
  let failures = 1;
  made.store.fail = ({ method }) => {
    if (method === "readSealed" && failures-- > 0) throw new Error("It is overloaded.");
  };
  await made.finishRun();
  expect((await made.call("get_run", "ada", { args: { run } })).text).toContain('"user":"ada"');
});

test("identity values that fail a mask's schema still tell users apart", async () => {
  const made = await world();
  const inOrg = (org: string) => ({ "x-user-id": "7", "x-org-id": org });
  await connectByHost(made, inOrg("Acme Inc"), "seven");
  const cached = (org: string) => made.call("cached", "host", { headers: inOrg(org) });
  expect((await cached("Acme Inc")).user).toBe("seven");
  expect((await cached("Globex Inc")).text).toContain("Not done yet");
});

test("a gateway asks for the version of a tool that a split has chosen", async () => {
  const { isolate, env, connect, call } = await world();
  const gateway = isolate().toolmask;
  const serving = (name: string) => agentConfig(gateway, "bot", {}, [gateway.byName.get(name)!]);
  const usual = serving("save");
  const caller = { id: "ada", scopes: [], claims: { tenant: "acme" }, host: false };
  const at = {
    fetch(request: Request) {
      const source = { env, caller, headers: request.headers, slots: usual.slots };
      return answerMcp(usual, request, source, async () => serving("me"));
    },
  };
  const { text } = await call("me", "ada", { at });
  expect(text).toContain(`${ORIGIN}/account/`);
  expect((await connect(text)).scope).toBe("read");
  expect((await call("me", "ada", { at })).user).toBe("ada");
});
