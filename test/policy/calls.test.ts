import { describe, expect, test } from "vitest";
import { CLIENTS, rpc } from "../support/clients.ts";
import { as, ASKS, chat, usePolicy, withPerson, YES } from "./setup.ts";

const world = usePolicy();

describe.each(CLIENTS)("through the %s client", (version) => {
  test.each([
    ["plain", []],
    ["staff", []],
    ["boss", ["admin", "via_admin"]],
  ])("the key %s gets the scoped tools %j", async (key, allowed: string[]) => {
    const { tools, call } = await world.open("enforce", version, as(key));
    expect(
      tools.map(({ name }: any) => name).filter((name: string) => name.includes("admin")),
    ).toEqual(allowed);
    for (const tool of ["admin", "via_admin"]) {
      if (allowed.includes(tool)) expect((await call(tool)).data).toEqual({});
      else
        await expect(call(tool)).rejects.toThrow(/Unknown tool: \w+\. The tools are: (?!.*admin)/);
    }
    expect(world.paths()).toHaveLength(allowed.length ? 3 : 0);
  });

  test("a saved value crosses Workers, but not tenants or conversations", async () => {
    const headers = chat();
    const who = async (worker: string, sent: object) =>
      (await (await world.open(worker, version, sent)).call("who")).text;
    expect(await who("enforce", headers)).toBe("Sign in first.");
    const { call, tools } = await world.open("enforce", version, headers);
    expect((await call("sign_in", { name: "u-17" })).text).toBe("{}");
    expect(await who("confirm", headers)).toBe('{"user":"u-17"}');
    expect(await who("enforce", { ...headers, "x-tenant-id": "globex" })).toBe("Sign in first.");
    expect(await who("enforce", chat())).toBe("Sign in first.");
    expect(tools.find(({ name }: any) => name === "who").inputSchema.properties ?? {}).toEqual({});
    expect((await call("who", { user: "u-18" })).isError).toBe(true);
  });

  test("a mask that writes is refused at once for a value that nothing under it saves", async () => {
    const { call } = await world.open("enforce", version);
    expect((await call("write_then_who")).text).toBe("Sign in first.");
    expect(world.paths()).toEqual([]);
    expect((await call("sign_in_and_write")).data).toEqual({});
    expect((await call("write_then_who")).data).toEqual({});
    expect(world.paths()).toEqual(["/first", "/first"]);
  });

  test("a failed mask saves nothing, undefined forgets, and a value expires", async () => {
    const headers = chat();
    const { call } = await world.open("enforce", version, headers);
    await call("sign_in", { name: "a" });
    await call("sign_in", { name: "b", fails: true });
    expect((await call("who")).data).toEqual({ user: "a" });
    await call("sign_in");
    expect((await call("who")).text).toBe("Sign in first.");
    expect((await call("sign_in", { name: "x".repeat(70_000) })).isError).toBe(true);
    await call("sign_in", { name: "c" });
    expect((await world.manage("GET", headers)).saved).toEqual(["user"]);
    await world.store({ aheadMs: 3_600_001 });
    expect((await call("who")).text).toBe("Sign in first.");
    expect((await world.manage("GET", headers)).saved).toEqual([]);
  });

  test("a client that cannot ask for approval gets a link, and nothing runs", async () => {
    const { call } = await world.open("enforce", version);
    expect((await call("pay", { to: "a" })).text).toContain(
      `${world.workers.origin}/enforce/account/`,
    );
    expect(world.paths()).toEqual([]);
  });

  test("a rate limit counts each caller and mask, through `uses` too", async () => {
    const { call } = await world.open(
      "enforce",
      version,
      as(version === "1.x" ? "plain" : "staff"),
    );
    // Counts start anew each minute, so one window may end during these calls.
    const texts: string[] = [];
    for (let n = 0; n < 5; n++) texts.push((await call(n % 2 ? "scarce" : "via_scarce")).text);
    expect(texts.slice(0, 2)).toEqual(["{}", "{}"]);
    expect(texts).toContain("Too many calls to scarce. Wait 60 s, then try again.");
    expect(world.paths()).toHaveLength(texts.filter((text) => text === "{}").length);
    expect((await call("rare")).data).toEqual({});
  });
});

describe("approval", () => {
  /** One round, by hand, so that a test chooses what the retry carries. */
  async function round(headers: object, to: string, retry = {}) {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": ASKS,
    };
    const named = {
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": "pay",
    };
    const params = { name: "pay", arguments: { to }, _meta, ...retry };
    const response = await rpc(world.workers.url("enforce"), "tools/call", params, {
      ...headers,
      ...named,
    });
    const { result, error } = await response.json();
    return result ?? { error };
  }
  const approved = (requestState?: string) => ({ requestState, inputResponses: { approval: YES } });

  test.each(CLIENTS)("%s shows the exact arguments, invisible characters too", async (version) => {
    const { call, asked } = await withPerson(world.workers.url("enforce"), chat(), YES, version);
    expect((await call("pay", { to: "a\u202e\ufe0f" })).data).toEqual({});
    expect((await call("pay_rent")).data).toEqual({});
    expect(asked).toEqual([
      'Pay?\n\npay {\n  "to": "a\\u202e\\ufe0f"\n}',
      expect.stringContaining('"to": "landlord"'),
    ]);
    expect(world.paths()).toEqual(["/pay", "/pay"]);
  });

  test.each([
    { action: "decline" },
    { action: "cancel" },
    { action: "accept", content: { approve: false } },
  ])("%j is no approval", async (answer) => {
    const { call } = await withPerson(world.workers.url("enforce"), chat(), answer);
    expect((await call("pay", { to: "a" })).text).toContain("did not approve");
    expect(world.paths()).toEqual([]);
  });

  test("works once, even when repeated in parallel", async () => {
    const headers = chat();
    const { requestState } = await round(headers, "a");
    const results = await Promise.all(
      [1, 2, 3, 4].map(() => round(headers, "a", approved(requestState))),
    );
    expect(results.filter(({ error }) => !error)).toHaveLength(1);
    expect(world.paths()).toEqual(["/pay"]);
  });

  test("is void for other arguments, tenants or conversations, when altered, and when expired", async () => {
    const headers = chat();
    const { requestState } = await round(headers, "a");
    const [head, body, signature] = requestState.split(".");
    const claims = { ...JSON.parse(Buffer.from(body, "base64url").toString()), id: "another" };
    const altered = [
      head,
      Buffer.from(JSON.stringify(claims)).toString("base64url"),
      signature,
    ].join(".");
    const results = [
      await round(headers, "b", approved(requestState)),
      await round({ ...headers, "x-tenant-id": "globex" }, "a", approved(requestState)),
      await round(chat(), "a", approved(requestState)),
      await round(headers, "a", approved(altered)),
      await round(headers, "a", approved("yes")),
    ];
    await world.store({ aheadMs: 602_000 });
    results.push(await round(headers, "a", approved(requestState)));
    for (const { error } of results)
      expect(error.message).toContain("has expired, was used before or was for other arguments");
    expect(world.paths()).toEqual([]);
    await world.store({ aheadMs: 0 });
    expect((await round(headers, "a", approved(requestState))).structuredContent).toEqual({});
  });

  test("an answer sent with the first call is ignored", async () => {
    expect((await round(chat(), "a", approved())).resultType).toBe("input_required");
    expect(world.paths()).toEqual([]);
  });
});

describe("stored state", () => {
  // Deployed conversations hold exactly this. Never edit it: add a test for a new format.
  test("of format 1 stays readable", async () => {
    await world.store({
      name: '["test-host","old"]',
      keys: {
        format: 1,
        expiry: 32503680000000,
        "record:seen": { private: "then_a", untrusted: "then_b" },
        'record:saved:["tenant","acme"]': { user: { value: "u-1", until: 32503680000000 } },
        "record:key": "a-signing-key",
        "record:used:an-id": true,
        "session:a-key": { session: { id: "s", data: {} }, due: 32503680000000 },
      },
    });
    const { call } = await world.open("enforce", "2.x", chat("old"));
    expect((await call("who")).data).toEqual({ user: "u-1" });
    expect((await call("send")).text).toContain(
      "private data (from then_a) and untrusted data (from then_b)",
    );
    expect(await world.manage("GET", chat("old"))).toMatchObject({
      saved: ["user"],
      sessions: 1,
      expires: "3000-01-01T00:00:00.000Z",
    });
  });

  test("of a later format refuses", async () => {
    await world.store({ name: '["test-host","new"]', keys: { format: 3 } });
    const { call } = await world.open("enforce", "2.x", chat("new"));
    expect((await call("send")).text).toContain("state cannot be reached");
  });
});
