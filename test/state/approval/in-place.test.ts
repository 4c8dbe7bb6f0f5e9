import { describe, expect, test, vi } from "vitest";
import { KINDS, linkIn, NO, world, YES } from "./support.ts";

const [OLD, DEFAULT] = KINDS;

describe.each(KINDS)("the client %s", (kind) => {
  test("is asked in place, once for each call", async () => {
    const { connect, ran } = world();
    const { call, asked } = await connect(kind, { answer: YES });
    await Promise.all([call("pay", "a"), call("pay", "b\u202e")]);
    expect((await call("pay", "a")).structuredContent).toEqual({});
    expect(asked.sort()).toEqual([
      'Pay a?\n\npay {\n  "to": "a"\n}',
      'Pay a?\n\npay {\n  "to": "a"\n}',
      'Pay b\\u202e?\n\npay {\n  "to": "b\\u202e"\n}',
    ]);
    expect(ran.sort()).toEqual(["a", "a", "b\u202e"]);
  });

  test("gets no link for a filled-in no", async () => {
    const { connect, ran, api } = world();
    const { call } = await connect(kind, { answer: NO });
    expect((await call("pay", "a")).text).toBe(
      "The user did not approve this. Do not retry unless they ask.",
    );
    expect((await api("GET", "/approvals", "ada")).approvals).toEqual([]);
    expect(ran).toEqual([]);
  });

  test.each([{ action: "decline" }, { action: "cancel" }, { action: "accept", content: {} }])(
    "with nobody at it answers %j, and the page is the way on",
    async (answer) => {
      const { connect, page, ran } = world();
      const { call, asked } = await connect(kind, { answer });
      const { text } = await call("pay", "a");
      expect(text).toMatch(/^The user did not approve this\. Do not retry .* never shown/);
      expect(ran).toEqual([]);
      await page(linkIn(text)).press("approve");
      expect((await call("pay", "a")).isError).toBeFalsy();
      expect([ran, asked.length]).toEqual([["a"], 1]);
    },
  );

  test.each([YES, NO])("answers %j in place, which ends an earlier link", async (answer) => {
    const { connect, page } = world();
    const { text } = await (await connect(kind)).call("pay", "a");
    await (await connect(kind, { answer })).call("pay", "a");
    expect((await page(linkIn(text)).load()).html).toContain("No call is waiting");
  });

  test("is asked about taint in confirm mode, and its other calls stay plain", async () => {
    const { connect, ran, responses, storeCalls } = world({ taint: { mode: "confirm" } });
    const { call, asked } = await connect(kind, { answer: YES });
    await call("plain");
    expect(storeCalls).toEqual([]);
    await call("send", "open");
    await call("read");
    for (const { headers } of responses.slice(-3))
      expect(headers.get("content-type")).toBe("application/json");
    await call("send", "closed");
    expect(asked).toEqual([expect.stringMatching(/private data[^]*"to": "closed"/)]);
    expect(ran).toEqual(["open", "read", "closed"]);
  });
});

describe.each([OLD, DEFAULT])("on the stream of %s", (kind) => {
  test("a client that declares elicitation and has no handler gets the link", async () => {
    const { call } = await world().connect(kind, { answer: "unhandled" });
    expect(linkIn((await call("pay", "a")).text)).toContain("/account/");
  });

  test("a yes that comes after the client gave up runs nothing", async () => {
    const { connect, ran, records } = world();
    const giveUp = new AbortController();
    const ended = () => vi.waitFor(() => expect(records.at(-1).outcome).toBe("cancelled"), 20_000);
    const answer = async () => (giveUp.abort(), await ended(), YES);
    const { call } = await connect(kind, { answer });
    await expect(call("pay", "a", { signal: giveUp.signal })).rejects.toThrow(/abort/i);
    await ended();
    expect(ran).toEqual([]);
  });

  test("a yes is void if a saved value changed while the person thought", async () => {
    const { connect, ran } = world();
    const answer = async () => (await call("sign_in", "bob"), YES);
    const { call } = await connect(kind, { answer });
    await call("sign_in", "ada");
    expect((await call("close")).text).toContain("the saved values changed");
    expect(ran).toEqual([]);
  });
});

test("only the caller that was asked can reply, in the session that was asked", async () => {
  const { connect, fetch, ran } = world();
  const other = await connect(OLD, { answer: YES });
  const reply = (id: string, key: string, session: string) =>
    fetch("/mcp", {
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "mcp-session-id": session },
      body: JSON.stringify({ jsonrpc: "2.0", id, result: YES }),
    });
  const statuses: number[] = [];
  const answer = async ({ requestId }: any) => {
    statuses.push((await reply(requestId, "bob", session!)).status);
    statuses.push((await reply(requestId, "ada", other.session!)).status);
    return NO;
  };
  const { call, session } = await connect(OLD, { answer });
  expect((await call("pay", "a")).text).toContain("did not approve");
  expect([statuses, ran]).toEqual([[202, 202], []]);
});

test("a client that opens a session for each call is asked, and keeps its saved values", async () => {
  const { connect, ran } = world();
  const once = () => connect(OLD, { name: "mcp", answer: YES });
  await (await once()).call("sign_in", "ada");
  await (await once()).call("close");
  expect(ran).toEqual(["ada"]);
});

test("with no sessions, a 2025-era client gets the link", async () => {
  const { call, asked } = await world({ mcpSessions: false }).connect(OLD, { answer: YES });
  expect(linkIn((await call("pay", "a")).text)).toContain("/account/");
  expect(asked).toEqual([]);
});

test("the fast path asks exactly as the SDK does", async () => {
  const { fetch } = world();
  const ask = async (more: object) => {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
    };
    const params = { name: "ping", _meta, ...more };
    const response = await fetch("/mcp", {
      method: "POST",
      headers: {
        authorization: "Bearer ada",
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        "mcp-protocol-version": "2026-07-28",
        "mcp-method": "tools/call",
        "mcp-name": "ping",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
    });
    return (await response.json()).result;
  };
  // Only the SDK reads a call that has answers.
  const bySdk = await ask({ inputResponses: {} });
  expect(bySdk.resultType).toBe("input_required");
  expect(await ask({})).toEqual({ ...bySdk, requestState: expect.any(String) });
});
