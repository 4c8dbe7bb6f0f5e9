import { conversations } from "toolmask/state";
import { afterEach, expect, test, vi } from "vitest";
import { startUpstream } from "../support/upstream.ts";
import { memoryStore } from "./memory.ts";

const TIMES = { keepMs: 1000, leaseMs: 1000 };
const KEY = { TOOLMASK_STATE_KEY: "a random text" };
const caller = { id: "bot", scopes: [], claims: {}, host: false };
const open = (store: object, headers = {}) =>
  conversations().open({
    env: { CONVERSATIONS: store },
    caller,
    headers: new Headers(headers),
    slots: {} as never,
  });

async function publish(conversation: ReturnType<typeof open>, session: object) {
  const { lease } = (await conversation.acquire("browser", TIMES)) as { lease: string };
  await conversation.publish("browser", lease, { id: "s", data: {}, ...session });
}

afterEach(() => void vi.useRealTimers());

test("an upstream session stays in its chat", async () => {
  const store = memoryStore();
  const chat = (id: string) => open(store, { "mcp-session-id": id });
  await publish(chat("one"), {});
  expect((await chat("one").acquire("browser", TIMES)).session?.id).toBe("s");
  expect((await chat("two").acquire("browser", TIMES)).session).toBeUndefined();
});

test.each([{}, KEY])("a closing request is sent, but not readable at rest: %j", async (env) => {
  const upstream = await startUpstream();
  upstream.reply(() => ({}));
  const store = memoryStore(env);
  const close = { url: `${upstream.url}/path-token`, headers: { authorization: "Bearer key-1" } };
  await publish(open(store), { close });
  expect(store.text()).not.toMatch(/key-1|path-token/);
  store.objects.clear();
  expect((await open(store).acquire("browser", TIMES)).session?.id).toBe("s");
  vi.setSystemTime(Date.now() + 5000);
  for (const object of store.objects.values()) await object.alarm();
  upstream.close();
  expect(upstream.seen).toMatchObject([{ ...close, method: "DELETE", url: "/path-token" }]);
});

test("what a set-up hid is not readable at rest, and a new key starts a new session", async () => {
  const env = { ...KEY };
  const store = memoryStore(env);
  const data = { secrets: ["login-token"] };
  await publish(open(store), { data });
  expect(store.text()).not.toContain("login-token");
  expect((await open(store).acquire("browser", TIMES)).session?.data).toEqual(data);
  env.TOOLMASK_STATE_KEY = "another";
  store.objects.clear();
  expect(await open(store).acquire("browser", TIMES)).toMatchObject({ lost: true });
});

test("the values of past chats are erased while their caller stays busy", async () => {
  const store = memoryStore();
  await open(store, { "mcp-session-id": "one" }).save("", [{ name: "user", value: "ada" }]);
  vi.setSystemTime(Date.now() + 5 * 3_600_000);
  await open(store).enter({ labels: [], tool: "" }, []);
  expect(store.text()).not.toContain("ada");
});

test.each([
  [{ retryable: true }, 2],
  [{ retryable: true, overloaded: true }, 1],
  [{}, 1],
])("an error with %j gets %i tries", async (flags, tries) => {
  const store = memoryStore();
  const fail = vi.spyOn(store, "fail").mockImplementationOnce(() => {
    throw Object.assign(new Error("The object was reset."), flags);
  });
  const outcome = await open(store)
    .load("")
    .catch(({ kind }) => kind);
  expect([outcome, fail.mock.calls.length]).toEqual([tries === 2 ? {} : "state", tries]);
});

test("a closing request that was stored in the clear is still sent", async () => {
  const upstream = await startUpstream();
  upstream.reply(() => ({}));
  const store = memoryStore(KEY);
  const session = { id: "s", data: {}, close: { url: upstream.url, headers: {} } };
  store.stored.set('["bot",null]', new Map([["session:browser", { session, due: 0 }]]));
  expect((await open(store).acquire("browser", TIMES)).session?.id).toBe("s");
  vi.setSystemTime(Date.now() + 5000);
  for (const object of store.objects.values()) await object.alarm();
  upstream.close();
  expect(upstream.seen).toMatchObject([{ method: "DELETE" }]);
});
