import { defineMask, serve } from "toolmask";
import type { ApprovalRequest } from "toolmask";
import * as v from "valibot";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { desk, tool } from "../../policy/desk.ts";
import { base, KINDS, linkIn, ORIGIN, world, YES } from "./support.ts";

const [OLD] = KINDS;
const CHAT = { "x-conversation-id": "a-secret-conversation-id", "x-tenant-id": "acme" };

async function waiting(client = {}, options = {}) {
  const made = world(options);
  const { call } = await made.connect(OLD, client);
  const first = await call("pay", "a");
  return {
    ...made,
    call,
    first,
    link: linkIn(first.text),
    id: first._meta["toolmask/approval"].id,
  };
}

function skip(minutes: number) {
  vi.setSystemTime(Date.now() + minutes * 60_000);
  onTestFinished(() => void vi.useRealTimers());
}

describe("the page", () => {
  test.each(KINDS)("lets %s through once, for the exact arguments", async (kind) => {
    const { connect, page, ran, records } = world();
    const { call } = await connect(kind);
    const { text, isError } = await call("pay", "a");
    expect([isError, (await call("pay", "a")).text]).toEqual([true, text]);
    expect((await page(linkIn(text)).press("approve")).html).toContain("tell it to try again");
    expect((await call("pay", "b")).isError).toBe(true);
    // The client may have started again by now.
    const later = await connect(kind);
    await Promise.all([1, 2, 3].map(() => later.call("pay", "a")));
    expect(ran).toEqual(["a"]);
    expect(records).toContainEqual({
      event: "approved",
      mask: "pay",
      caller: "ada",
      outcome: "ok",
    });
  });

  test("an approval is void in another thread", async () => {
    const { connect, page, ran } = world();
    const { call } = await connect(OLD, { headers: { "x-conversation-id": "all-threads" } });
    const pay = (threadId: string) => call("pay", "a", {}, { threadId });
    await page(linkIn((await pay("one")).text)).press("approve");
    expect((await pay("two")).isError).toBe(true);
    await pay("one");
    expect(ran).toEqual(["a"]);
  });

  test.each([
    ["host", "https://other.example.com/mcp", {}, "1.0.0"],
    ["prefix", "/mcp", { "x-forwarded-prefix": "/other" }, "1.0.0"],
    ["version", "/mcp", {}, "2.0.0"],
  ])("an approval is void at another %s", async (_, url, more, version) => {
    const ran: string[] = [];
    const wipe = (version: string) =>
      defineMask({ ...base, version, name: "wipe", confirm: "Wipe?" }).run(
        () => (ran.push(version), {}),
      );
    const masks = [wipe("1.0.0")];
    const { connect, page, fetch } = world({ masks });
    const { call } = await connect(OLD);
    const { html } = await page(linkIn((await call("wipe")).text)).press("approve");
    expect(html).toContain(`on toolmask at ${ORIGIN}/mcp`);
    masks[0] = wipe(version);
    const params = { name: "wipe", arguments: {} };
    const other = await fetch(url, {
      method: "POST",
      headers: {
        authorization: "Bearer ada",
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        ...more,
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
    });
    expect([await other.text(), ran]).toEqual([expect.stringContaining("Not done yet"), []]);
    masks[0] = wipe("1.0.0");
    await call("wipe");
    expect(ran).toEqual(["1.0.0"]);
  });

  test("does not say where a key is kept", async () => {
    expect(await (await world().fetch("/account/any")).text()).not.toContain("local-key");
  });

  test("lists each tool that has read, and says where its audiences are cut", async () => {
    const { read, payroll, publish } = desk();
    const input = v.object({ to: v.string() });
    const one = defineMask({ ...base, input, name: "read", uses: { read } }).run(
      async ({ input, call }) => (await call.read({ id: input.to }), {}),
    );
    const masks = [one, tool("payroll", { payroll }), tool("publish", { publish })];
    const { connect, page } = world({ masks });
    const { call } = await connect(OLD);
    for (let at = 0; at < 12; at++) await call("read", `${at}`);
    await call("payroll");
    expect((await page(linkIn((await call("publish")).text)).load()).html).toMatch(
      /ticket 4&quot; and more[^]*<code>read<[^]*<code>payroll</,
    );
  });

  test("once a thread that inherited its taint starts afresh, so does a new one", async () => {
    const { connect, page, store } = world();
    const body = JSON.stringify({
      method: "mark",
      args: [["private", "untrusted"], "old", []],
      idleMs: 1e7,
    });
    const oldWorkerReads = () =>
      store.get('["ada",null]').fetch("http://store/", { method: "POST", body } as never);
    await oldWorkerReads();
    const { call } = await connect(OLD);
    const send = (threadId?: string) => call("send", "a", {}, { threadId });
    await page(linkIn((await send("one")).text)).press("reset");
    expect((await send("two")).text).toBe("{}");
    expect((await send()).text).toContain("send is refused");
    await oldWorkerReads();
    expect((await send("three")).text).toContain("send is refused");
  });

  test("a no stays, in any client, until the person undoes it", async () => {
    const { connect, page, link, call, id, ran } = await waiting();
    await page(link).press("decline");
    expect((await page(link).load({ action: "approve", value: id })).html).toContain(
      "already declined",
    );
    const asking = await connect(OLD, { answer: YES });
    for (const retry of [call, call, asking.call])
      expect((await retry("pay", "a")).text).toMatch(/did not approve.* unless they ask\.$/);
    expect([ran, asking.asked]).toEqual([[], []]);
    await page(link).press("withdraw");
    await page(link).press("approve");
    await call("pay", "a");
    expect(ran).toEqual(["a"]);
  });

  test("a question expires, and so does its answer", async () => {
    const { page, link, call, id, ran, store } = await waiting();
    skip(10);
    expect((await page(link).load({ action: "approve", value: id })).html).toContain("has expired");
    await call("pay", "a");
    await page(link).press("approve");
    skip(10);
    for (const object of store.objects.values()) await object.alarm();
    expect(store.text()).not.toContain("Pay a?");
    expect((await call("pay", "a")).isError).toBe(true);
    expect(ran).toEqual([]);
  });

  test("the link alone shows nothing, approves nothing and resets nothing", async () => {
    const { fetch, page, link, call, id, ran } = await waiting({ key: "host", headers: CHAT });
    expect(link).toMatch(/^https:\/\/tools\.example\.com\/account\/[\da-f]{16}$/);
    const shell = await fetch(link);
    expect(shell.headers.get("content-security-policy")).toMatch(
      /^default-src 'none'; script-src 'self';.* frame-ancestors 'none'$/,
    );
    expect(await shell.text()).toBe(await (await fetch("/account/any")).text());
    for (const query of [undefined, { action: "approve", value: id }, { action: "reset" }]) {
      const tries = [
        page(link, null),
        page(link, id),
        page(link, "bob"),
        page(link, "host", { origin: "https://other.example.com" }),
      ];
      const loaded = await Promise.all(tries.map(({ load }) => load(query as never)));
      expect(loaded.map(({ status }) => status)).toEqual([401, 401, 403, 403]);
    }
    await fetch(`${link}/view?action=approve&value=${id}`, {
      headers: { authorization: "Bearer host" },
    });
    await call("pay", "a");
    expect(ran).toEqual([]);
  });

  test.each([
    ["ada", "ada-too", true],
    ["ada", "ada-reduced", false],
    ["ada", "ada-elsewhere", false],
    ["host", "host", true],
    ["host", "host-reduced", false],
  ])("a call by the key %s can be approved with %s: %s", async (key, signer, may) => {
    const { page, link, call, id, ran } = await waiting({ key, headers: CHAT });
    expect((await page(link, signer).load()).html.includes("Pay a?")).toBe(may);
    await page(link, signer).load({ action: "approve", value: id });
    await call("pay", "a");
    expect(ran).toEqual(may ? ["a"] : []);
  });

  test("shows arguments as text, with what is invisible spelt out", async () => {
    const { page, link, call } = await waiting();
    await call("pay", '</pre><img src=x>\u202e\u200b"');
    const { html } = await page(link).load();
    expect(html).toContain("&quot;&lt;/pre&gt;&lt;img src=x&gt;\\u202e\\u200b\\&quot;&quot;");
    expect(html).not.toMatch(/<img|[\u202e\u200b]/);
  });

  test("holds 20 calls, each of a size that can be shown", async () => {
    const { page, link, call, id } = await waiting();
    expect((await call("pay", "x".repeat(100_000))).text).toContain("too long to show");
    for (let n = 1; n < 20; n++) expect((await call("pay", `${n}`)).text).toContain(link);
    expect((await call("pay", "more")).text).toContain("20 other calls");
    await page(link).load({ action: "approve", value: id });
    await call("pay", "a");
    expect((await call("pay", "more")).text).toContain(link);
  });

  test("shows what was read, and starts afresh", async () => {
    const { connect, page, records } = world();
    const { call } = await connect(OLD);
    await call("read");
    const link = linkIn((await call("send", "a")).text);
    expect((await page(link).load()).html).toMatch(
      /Private data of &quot;&lt;b&gt;\\u202e&quot;[^]*<code>read<\/code>/,
    );
    expect((await page(link).press("reset")).html).toContain("Nothing that closes a tool");
    expect(records.at(-1)).toMatchObject({ event: "reset", caller: "ada" });
    expect((await call("send", "a")).isError).toBeFalsy();
  });

  test("a token's call is approved only with a token of the same user", async () => {
    // Each token is `client:user`.
    const verify = async (token: string) => {
      const id = `oauth:${JSON.stringify(["https://issuer.example.com", ...token.split(":")])}`;
      return { id, scopes: ["pay"], claims: { tenant: "acme" }, host: false };
    };
    const oauth = { needs: [], verify, metadataUrl: () => "", listed: (tools: object) => tools };
    const { page, link, call, ran } = await waiting({ key: "app:ada" }, { oauth });
    for (const other of ["app:bob", "ada"])
      expect((await page(link, other).load()).status).toBe(403);
    await page(link, "browser:ada").press("approve");
    await call("pay", "a");
    expect(ran).toEqual(["a"]);
  });

  test("a caller without a key signs in with its conversation id, which the link lacks", async () => {
    const { connect, page, ran } = world({ auth: "public" });
    const id = { "x-conversation-id": CHAT["x-conversation-id"] };
    const { call } = await connect(OLD, { key: null, headers: id });
    const link = linkIn((await call("ping")).text);
    expect(link).toBe(`${ORIGIN}/account/guest`);
    expect((await page(link, null).load()).status).toBe(400);
    const guess = { "x-conversation-id": "another-conversation-id" };
    expect((await page(link, null, guess).load()).html).not.toContain("Ping?");
    await page(link, null, id).press("approve");
    await call("ping");
    expect(ran).toEqual(["ping"]);

    const unknown = await connect(OLD, {
      key: null,
      headers: { ...id, "x-conversation-shared": "true" },
    });
    const meta = { threadId: "an-id-that-the-person-never-sees" };
    expect((await unknown.call("ping", undefined, {}, meta)).text).toContain("no key to sign in");
  });

  test.each([
    ["/tools/shop", "/tools/shop"],
    ["//other.example.com", ""],
    ["/a b", ""],
  ])("the prefix %s gives links under %j", async (prefix, expected) => {
    const { link } = await waiting({ headers: { "x-forwarded-prefix": prefix } });
    expect(link).toMatch(`${ORIGIN}${expected}/account/`);
  });
});

describe("a host", () => {
  const HOST = { key: "host", headers: CHAT };

  test("finds the question by the result, and answers for one person", async () => {
    const { api, first, id, call, ran } = await waiting(HOST);
    expect(first._meta).toEqual({ "toolmask/approval": { id } });
    const { approvals } = await api("GET", "/approvals", "host", CHAT);
    expect(approvals).toHaveLength(1);
    expect(approvals[0]).toMatchObject({
      id,
      tool: "pay",
      prompt: "Pay a?",
      arguments: '{\n  "to": "a"\n}',
      state: "waiting",
    });
    const answer = (body: unknown, headers = CHAT) =>
      api("POST", `/approvals/${id}`, "host", headers, body);
    for (const change of [{ "x-tenant-id": "globex" }, { "x-conversation-id": "other" }]) {
      const headers = { ...CHAT, ...change };
      expect((await api("GET", "/approvals", "host", headers)).approvals).toEqual([]);
      expect((await answer({ approve: true }, headers)).status).toBe(404);
    }
    for (const body of [undefined, null, {}, { approve: "false" }])
      expect((await answer(body)).status).toBe(400);
    expect((await answer({ approve: false })).state).toBe("declined");
    expect((await answer({ approve: true })).status).toBe(409);
    expect((await api("DELETE", `/approvals/${id}`, "host", CHAT)).state).toBe("waiting");
    expect((await answer({ approve: true })).state).toBe("approved");
    await call("pay", "a");
    expect((await answer({ approve: true })).status).toBe(404);
    expect(ran).toEqual(["a"]);
  });

  test("has users who are not sent to a page that needs its key", async () => {
    const { first, call } = await waiting(HOST);
    expect(first.text).toMatch(/in their application .* operator, who can sign in at https:/);
    await call("read");
    expect((await call("send", "a")).text).toMatch(/have the operator reset .* at https:/);
    expect((await waiting()).first.text).toContain("Ask them to give it at https:");
  });

  test("hears of it in code, and gives a link of its own", async () => {
    const heard: ApprovalRequest[] = [];
    const onApproval = (request: ApprovalRequest) =>
      `https://app.example.com/${heard.push(request)}`;
    const { api, link, call, ran } = await waiting(HOST, { onApproval });
    expect(link).toBe("https://app.example.com/1");
    const { id, caller, headers } = heard[0]!;
    expect([caller, headers]).toEqual(["host", CHAT]);
    await api("POST", `/approvals/${id}`, "host", headers, { approve: true });
    await call("pay", "a");
    expect([ran, heard.length]).toEqual([["a"], 1]);
    expect(() => serve({ masks: [], onApproval })).toThrow("`onApproval` needs `state");
  });
});

test.each([
  [OLD, YES, "{}", ["reply 7", "reply 8"]],
  [OLD, { action: "cancel" }, "did not approve", ["reply 7"]],
  [OLD, undefined, "Do not repeat it", ["reply 7"]],
  [KINDS[2], YES, "Do not repeat it", ["reply 7"]],
])("a call that has written is never started again: %s, %j", async (kind, answer, end, sent) => {
  const { read, reply, done } = desk();
  const both = defineMask({ ...base, name: "both", uses: { read, reply } }).run(
    async ({ call }) => {
      await call.read({ id: "7" });
      for (const id of ["7", "8"]) await call.reply({ id });
      return {};
    },
  );
  const { connect } = world({ masks: [both], taint: { mode: "confirm" } });
  const { text } = await (await connect(kind, { answer })).call("both");
  expect(text).toContain(end);
  expect(text).not.toContain("https:");
  expect(done).toEqual(["read 7", ...sent]);
});
