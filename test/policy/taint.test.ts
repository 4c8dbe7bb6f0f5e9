import { describe, expect, test, vi } from "vitest";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { CLIENTS } from "../support/clients.ts";
import { as, chat, refusal, usePolicy, withPerson } from "./setup.ts";

const world = usePolicy();
const CAUSE = "private data (from secrets) and untrusted data (from web)";
const logged = (text: string) =>
  vi.waitFor(() => expect(world.workers.logs.join("\n")).toContain(text), 5000);

async function tainted(worker: string, version: string, headers: object = chat()) {
  const client = await world.open(worker, version, headers);
  const results = [await client.call("secrets"), await client.call("web")];
  world.api.reply(() => ({}));
  return { ...client, notes: results.map(({ data }) => data.note) };
}

describe.each(CLIENTS)("through the %s client", (version) => {
  test("the call that closes tools says so, and egress is refused with the cause", async () => {
    const { call, notes } = await tainted("enforce", version);
    expect(notes).toEqual([
      undefined,
      expect.stringContaining(
        `From now on send, relay and narrow_send are refused: this conversation has read ${CAUSE}. Every other tool still works.`,
      ),
    ]);
    for (const tool of ["send", "narrow_send"])
      expect(await call(tool)).toMatchObject({
        isError: true,
        text: expect.stringContaining(CAUSE),
      });
    expect(world.paths()).toEqual([]);
    expect((await call("web")).data).toEqual({});
  });

  test("a composed mask stops in the middle, and cannot reword the refusal", async () => {
    const { call } = await world.open("enforce", version);
    expect((await call("relay")).text).toMatch(
      /^This conversation has read private data \(from relay\)/,
    );
    expect(world.paths()).toEqual(["/secrets", "/web"]);
  });

  test("an error carries taint", async () => {
    const { call } = await world.open("enforce", version);
    world.api.reply((_, response) => response.writeHead(400).end());
    await call("secrets");
    expect(await call("web")).toMatchObject({
      isError: true,
      text: expect.stringContaining("are refused"),
    });
    expect((await call("send")).text).toContain(CAUSE);
  });

  test("a user's rule closes egress", async () => {
    const { call } = await world.open("enforce", version);
    expect((await call("send")).data).toEqual({});
    await call("people");
    expect((await call("send")).text).toContain("pii data (from people)");
  });

  test("a dropped label applies under that mask alone", async () => {
    const { call } = await tainted("enforce", version);
    expect((await call("held")).data).toEqual({});
    expect((await call("send")).isError).toBe(true);
    expect(world.paths()).toEqual(["/send"]);
  });

  test("observe lets it through and logs it, even with no conversation id", async () => {
    const { call, notes } = await tainted("observe", version);
    expect(notes).toEqual([undefined, undefined]);
    expect((await call("send")).data).toEqual({});
    await logged('"taint":"would_refuse"');
    expect((await (await world.open("observe", version, {})).call("send")).data).toEqual({});
    await logged('"taint":"untracked"');
  });

  test("confirm gives a link to a client that cannot ask", async () => {
    const { call, notes } = await tainted("confirm", version);
    expect(notes[1]).toContain("will ask the user first");
    expect(await refusal(call("send"))).toContain("needs the user's approval. Ask them");
    expect(world.paths()).toEqual([]);
  });

  test("while the store is down, nothing is sent and nothing that is read is released", async () => {
    const headers = chat();
    const [blog, other] = await Promise.all(
      ["blog", "enforce"].map((one) => world.open(one, version, headers)),
    );
    await world.store({ down: true });
    expect((await blog!.call("publish_post", { text: "Hi" })).text).toContain(
      "state cannot be reached",
    );
    expect((await other!.call("send")).text).toContain("state cannot be reached");
    expect(world.paths()).toEqual([]);
    expect((await other!.call("secrets")).text).toContain("state cannot be reached");
    expect((await other!.call("rare")).data).toEqual({});
    await world.store({ down: false });
    const { data } = await blog!.call("publish_post", { text: "Hi" });
    expect(data).toEqual({ id: CLIENTS.indexOf(version) + 1 });
  });

  test("a host must send an id", async () => {
    const { call } = await world.open("enforce", version, {});
    expect((await call("send")).text).toContain("x-conversation-id is missing");
  });
});

test("confirm asks each time once tainted, and names every cause", async () => {
  const headers = chat();
  const url = world.workers.url("confirm");
  const { call, asked } = await withPerson(url, headers);
  for (const tool of ["send", "secrets", "web", "people"]) await call(tool);
  expect(asked).toEqual([]);
  for (const _ of [1, 2]) expect((await call("send")).data).toEqual({});
  expect(asked).toEqual(
    Array(2).fill(expect.stringMatching(/from secrets.*from web.*\n.*from people/)),
  );
  const declining = await withPerson(url, headers, { action: "decline" });
  expect((await declining.call("send")).text).toContain("did not approve");
  expect(world.paths().filter((path) => path === "/send")).toHaveLength(3);
});

test("confirm asks before a composed mask that reads and then sends", async () => {
  const { call, asked } = await withPerson(world.workers.url("confirm"), chat());
  expect((await call("relay")).isError).toBeFalsy();
  expect(asked).toHaveLength(1);
  expect(world.paths()).toEqual(["/secrets", "/web", "/send"]);
});

test("a 2025-era client is told that the list changed, and closed tools leave it", async () => {
  const headers = chat();
  const { client, call, tools } = await world.open("enforce", "1.x", headers);
  const changed = vi.fn();
  client.setNotificationHandler(ToolListChangedNotificationSchema, changed);
  expect(client.getServerCapabilities().tools.listChanged).toBe(true);
  await call("secrets");
  await call("web");
  await vi.waitFor(() => expect(changed).toHaveBeenCalledOnce(), 5000);
  const left = (await client.listTools()).tools.map(({ name }: any) => name);
  expect(tools.map(({ name }: any) => name).filter((name: string) => !left.includes(name))).toEqual(
    ["send", "relay", "narrow_send"],
  );
  expect((await world.open("enforce", "2.x", headers)).tools).toEqual(tools);
});

test("one id is a different conversation for each caller", async () => {
  const id = { "x-conversation-id": "shared" };
  await tainted("enforce", "2.x", { ...id, ...as("plain") });
  expect(
    (await (await world.open("enforce", "2.x", { ...id, ...as("staff") })).call("send")).data,
  ).toEqual({});
});

test("a caller with no id is its own conversation, which it or an operator can see and reset", async () => {
  const { call } = await tainted("enforce", "1.x", as("plain"));
  const seen = { private: "secrets", untrusted: "web" };
  expect(await world.manage("GET", as("plain"))).toMatchObject({ caller: "plain", id: null, seen });
  expect((await world.manage("DELETE", as("staff"), "?caller=plain")).status).toBe(403);
  expect((await world.manage("GET", as("boss"), "?caller=plain")).seen).toEqual(seen);
  expect((await call("send")).isError).toBe(true);
  expect((await world.manage("DELETE", as("boss"), "?caller=plain")).seen).toEqual({});
  expect((await call("send")).data).toEqual({});
});

test("an idle conversation is forgotten", async () => {
  await (await world.open("observe", "2.x", as("staff"))).call("web");
  const show = () => world.manage("GET", as("staff"));
  expect((await show()).seen).toEqual({ untrusted: "web" });
  await vi.waitFor(async () => expect((await show()).expires).toBeNull(), {
    timeout: 30_000,
    interval: 250,
  });
  expect((await show()).seen).toEqual({});
});
