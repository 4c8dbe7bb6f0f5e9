import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { world } from "./world.ts";

const ASKS = /^Not done yet: this needs access/;
const REFRESH = "grant_type=refresh_token";
const HOUR = 3_600_000;

const pass = (ms: number) => vi.setSystemTime(Date.now() + ms);
afterEach(() => void vi.useRealTimers());

test.each(["has expired", "is refused"])(
  "racing isolates refresh once when a token %s",
  async (how) => {
    const { call, connected, service, isolate } = await world();
    await connected();
    const isolates = [isolate(), isolate(), isolate()];
    for (const round of [1, 2]) {
      if (how === "has expired") pass(HOUR);
      service.expireAll();
      const calls = Array.from({ length: 12 }, (_, n) =>
        call("me", "ada", { at: isolates[n % 3] }),
      );
      expect(new Set((await Promise.all(calls)).map(({ user }) => user))).toEqual(new Set(["ada"]));
      expect(service.count(REFRESH)).toBe(round);
    }
  },
);

test("a warm call asks the store nothing, and sees a disconnection within 30 seconds", async () => {
  const { call, connected, store, isolate, page, service } = await world();
  await connected();
  pass(0);
  const at = isolate();
  await call("me", "ada", { at });
  const asked: string[] = [];
  store.fail = ({ method }) => void asked.push(method);
  expect([(await call("me", "ada", { at })).user, asked]).toEqual(["ada", []]);

  expect((await page("/", "ada")).html).toMatch(/Drive[^]*<code>read<[^]*Disconnect/);
  expect((await page("/", "bob", "disconnect")).html).toContain("None yet");
  expect(service.count("/revoke")).toBe(0);
  expect((await page("/", "ada", "disconnect")).html).toContain("Drive is disconnected.");
  expect(service.count("/revoke")).toBe(2);
  service.seen.length = 0;
  expect((await call("me")).text).toMatch(ASKS);
  pass(30_000);
  expect((await call("me", "ada", { at })).text).toMatch(ASKS);
  expect(service.seen).toEqual([]);
});

test.each([
  [503, {}, "could not be reached"],
  [429, { error: "invalid_grant" }, "could not be reached"],
  [400, { error: "temporarily_unavailable" }, "could not be reached"],
  [200, { token_type: "bearer" }, "could not be reached"],
  [401, { error: "invalid_client" }, "not set up correctly"],
  [403, {}, "could not be reached"],
  [400, { error: "unauthorized_client" }, "connect it at"],
  [400, { message: "Invalid refresh token" }, "connect it at"],
  [401, { error: { code: 190 } }, "connect it at"],
])("a refresh that gets HTTP %d %j loses nothing", async (status, body, said) => {
  const { call, connected, service } = await world();
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  await connected();
  service.state.atToken = async () => [status, body];
  pass(HOUR);
  for (const { text } of await Promise.all([call("me"), call("me")]))
    expect(text).toMatch(new RegExp(`${said}|could not be reached`));
  expect((await call("me")).text).toContain(said);
  service.state.atToken = undefined;
  expect((await call("me")).user).toBe("ada");
});

test("a token that has seconds left is used while the refresh fails", async () => {
  const { call, connected, service } = await world();
  pass(0);
  await connected();
  service.state.atToken = async () => [503, {}];
  pass(HOUR - 10_000);
  expect([(await call("me")).user, service.count(REFRESH) > 0]).toEqual(["ada", true]);
});

test.each([true, false])("a revoked grant asks again (refresh tokens: %s)", async (refreshes) => {
  const { call, connect, service, ran } = await world();
  service.state.refreshes = refreshes;
  await connect((await call("save")).text);
  service.revokeAll();
  // Only the upstream can tell, and by then the mask has written.
  const midway = await call("save");
  expect(midway.text).toMatch(/connect it at .* may have taken effect/);
  expect([(await call("save")).text.includes("may have taken"), ran]).toEqual([false, ["log"]]);
  await connect(midway.text);
  expect((await call("save")).user).toBe("ada");
});

test("a refreshed token is stored though the store fails for a moment", async () => {
  const { call, connected, service, store } = await world();
  await connected();
  pass(HOUR);
  let failures = 1;
  store.fail = ({ method }) => {
    if (method === "writeSealed" && failures-- > 0) throw new Error("It is overloaded.");
  };
  expect([(await call("me")).user, service.count(REFRESH)]).toEqual(["ada", 1]);
});

test("a restart of the store during a refresh starts no second one", async () => {
  const { call, connected, service, store, restart } = await world();
  await connected();
  pass(HOUR);
  let second: ReturnType<typeof call> | undefined;
  service.state.atToken = async () => {
    if (second) return;
    restart();
    const waiting = Promise.withResolvers<void>();
    store.fail = ({ method }) => (method === "takeTurn" ? waiting.resolve() : undefined);
    second = call("me");
    await waiting.promise;
  };
  expect([(await call("me")).user, (await second)!.user]).toEqual(["ada", "ada"]);
  expect(service.count(REFRESH)).toBe(1);
});

test("a call that waits for a consent does not send a refused token again", async () => {
  const { client, connect, connected, service, store } = await world();
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  await connected();
  pass(HOUR);
  service.state.atToken = async () =>
    service.seen.at(-1)!.body.includes(REFRESH)
      ? [400, { error: "unauthorized_client" }]
      : undefined;
  const call = await client(({ url }) => {
    // The retry reads the grant once, and then each look does.
    let reads = 0;
    store.fail = ({ method }) => void (method === "readSealed" && ++reads === 2 && connect(url));
    return { action: "accept" };
  });
  expect((await call("me")).structuredContent.user).toBe("ada");
  expect(service.count(REFRESH)).toBe(2);
});

test("a token that has expired and cannot be refreshed shows as ended", async () => {
  const { connected, service, page } = await world();
  service.state.refreshes = false;
  await connected();
  pass(HOUR);
  expect((await page("/", "ada")).html).toContain("Ended");
});

test("a disconnection during a refresh stands", async () => {
  const { call, connected, service, page } = await world();
  await connected();
  pass(HOUR);
  service.state.atToken = async () => {
    await page("/", "ada", "disconnect");
    return [200, { access_token: "too-late", token_type: "bearer" }];
  };
  expect((await call("me")).text).toMatch(ASKS);
  expect(service.count("/me")).toBe(0);
});

test("a new key takes over within a day, and a missing one erases nothing", async () => {
  const { call, connected, keys, restart, store, service } = await world();
  service.state.life = 1e6;
  await connected();
  keys.TOOLMASK_STATE_KEY_2 = "second key";
  const alarm = async () => {
    restart();
    await call("me");
    pass(24 * HOUR);
    for (const object of store.objects.values()) await object.alarm();
  };
  await alarm();
  delete keys.TOOLMASK_STATE_KEY;
  restart();
  expect((await call("me")).user).toBe("ada");

  keys.TOOLMASK_STATE_KEY_2 = "a slip";
  await alarm();
  expect((await call("me")).text).toMatch(ASKS);
  keys.TOOLMASK_STATE_KEY_2 = "second key";
  restart();
  expect((await call("me")).user).toBe("ada");

  pass(365 * 24 * HOUR);
  for (const object of store.objects.values()) await object.alarm();
  expect(store.text()).not.toContain("sealed:");
});

test("with no key nothing is stored, and the log names the secret", async () => {
  const { call, keys, records, store } = await world();
  delete keys.TOOLMASK_STATE_KEY;
  expect((await call("me")).text).toContain("not set up correctly");
  expect(records.at(-1).detail).toContain("TOOLMASK_STATE_KEY");
  expect(store.text()).not.toContain("sealed:");
});
