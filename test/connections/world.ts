import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { cacheFor, defineMask, fn, http, secret, serve, systemArg } from "toolmask";
import { curate, mcp } from "toolmask/mcp";
import { connectedAccount, mcpAccount } from "toolmask/oauth";
import type { McpAccountOptions } from "toolmask/oauth";
import { longRuns } from "toolmask/smart/durable";
import { conversations } from "toolmask/state";
import * as v from "valibot";
import { onTestFinished } from "vitest";
import { resume } from "../../shared/runs/resume.ts";
import { base, linkIn, ORIGIN } from "../state/approval/support.ts";
import { memoryStore } from "../state/memory.ts";
import { keyEntry } from "../support/clients.ts";
import { startService, TOOL } from "./service.ts";

const KEYS = [
  keyEntry("ada", "ada", ["write"], { tenant: "acme" }),
  keyEntry("ada-reduced", "ada", [], { tenant: "acme" }),
  keyEntry("ada-elsewhere", "ada", ["write"], { tenant: "globex" }),
  keyEntry("bob", "bob", ["write"], { tenant: "acme" }),
  keyEntry("host", "host", ["write", "toolmask:host"]),
  keyEntry("local", "toolmask-local", ["toolmask:host"]),
];

function testMasks(url: string, ran: string[], forMcp?: McpAccountOptions) {
  const auth = connectedAccount({
    name: "Drive",
    authorizeUrl: `${url}/authorize`,
    tokenUrl: `${url}/token`,
    revokeUrl: `${url}/revoke`,
    clientId: "app",
    clientSecret: secret("APP_SECRET"),
    scopes: ["read"],
  });
  const api = http({ name: "drive", baseUrl: url, labels: [], auth, retries: 0 });
  const response = v.object({ user: v.string(), echo: v.string() });
  const me = api.get("/me", { response, query: v.object({ needs: v.optional(v.string()) }) });
  const put = api.post("/files", { response, upstreamScopes: ["write"] });
  const log = fn({ name: "log", effect: "write", labels: [], run: () => (ran.push("log"), {}) });
  const cached = api.get("/cached", { response, cache: cacheFor(60_000) });
  const lock = { format: 1, sessions: true, tools: { whoami: TOOL } } as const;
  const notes = mcp({
    name: "notes",
    url: `${url}/mcp`,
    lock,
    labels: [],
    auth: mcpAccount(forMcp),
  });
  const answering = { ...base, output: response };
  const org = systemArg({ header: "x-org-id", schema: v.optional(v.pipe(v.string(), v.slug())) });
  return [
    defineMask({
      ...answering,
      name: "job",
      long: true,
      input: v.object({ needs: v.optional(v.string()) }),
      uses: { me },
    }).run(({ input, call }) => call.me({ query: input })),
    defineMask({
      ...answering,
      name: "me",
      input: v.object({ needs: v.optional(v.string()) }),
      system: { org },
      uses: { me },
    }).run(({ input, call }) => call.me({ query: input })),
    defineMask({ ...answering, name: "cached", uses: { cached } }).run(({ call }) => call.cached()),
    defineMask({ ...answering, name: "save", scopes: ["write"], uses: { log, put } }).run(
      async ({ call }) => (await call.log(), call.put()),
    ),
    defineMask({ ...answering, name: "risky", confirm: "Sure?", uses: { me } }).run(({ call }) =>
      call.me(),
    ),
    ...curate(notes, { keep: ["whoami"] }),
  ];
}

/** A Worker in this process, with a third party. `restart` gives it a new isolate and new objects. */
export async function world(forMcp?: (url: string) => McpAccountOptions) {
  const service = await startService();
  onTestFinished(service.close);
  const ran: string[] = [];
  const records: any[] = [];
  const keys: Record<string, string> = { TOOLMASK_STATE_KEY: "first key" };
  const store = memoryStore(keys);
  const runs: string[] = [];
  const env: Record<string, unknown> = {
    RUNS: {
      create: async ({ id }: { id: string }) => runs.push(id),
      get: async () => ({ status: async () => ({ status: "running" }) }),
    },
    CONVERSATIONS: store,
    TOOLMASK_API_KEYS: KEYS,
    APP_SECRET: "app-secret",
  };
  const isolate = () =>
    serve({
      masks: testMasks(service.url, ran, forMcp?.(service.url)),
      auth: "public",
      state: conversations(),
      runs: longRuns({ waitMs: 0 }),
      audit: (record) => void records.push(record),
    });
  let worker = isolate();
  const restart = () => ((worker = isolate()), store.objects.clear());
  const fetch = async (url: string | URL, init?: RequestInit, at = worker) =>
    at.fetch(new Request(new URL(url, ORIGIN), init), env);
  const as = (key: string | null, headers: object = {}) => ({
    ...(key && { authorization: `Bearer ${key}` }),
    "x-conversation-id": "a-conversation-of-the-test",
    ...headers,
  });

  async function call(name: string, key: string | null = "ada", more: any = {}) {
    const headers = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    };
    const params = { name, arguments: more.args ?? {} };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
    const init = { method: "POST", headers: as(key, { ...headers, ...more.headers }), body };
    const { result }: any = await (await fetch("/mcp", init, more.at)).json();
    const text: string = result.content.map((block: any) => block.text).join("\n");
    return { ...result, text, user: result.structuredContent?.user };
  }

  /** A 2026-07-28 client whose user answers each elicitation. */
  async function client(answer: (params: any) => unknown) {
    const options = {
      capabilities: { elicitation: { form: {}, url: {} } },
      versionNegotiation: { mode: "auto" as const },
    };
    const made = new Client({ name: "test", version: "1" }, options);
    made.setRequestHandler("elicitation/create", ({ params }) => answer(params) as never);
    const requestInit = { headers: as("ada") };
    await made.connect(
      new StreamableHTTPClientTransport(new URL("/mcp", ORIGIN), { fetch, requestInit }),
    );
    onTestFinished(() => made.close());
    return (name: string): Promise<any> => made.callTool({ name, arguments: {} });
  }

  /** The page behind a link, as its script asks for it. */
  async function page(link: string, key: string, action?: string, value = "Drive") {
    const query = new URL(link, ORIGIN).searchParams;
    if (action)
      for (const pair of [
        ["action", action],
        ["value", value],
      ] as const)
        query.set(...pair);
    const headers = { authorization: `Bearer ${key}`, origin: ORIGIN };
    const response = await fetch(`/account/all/view?${query.toString()}`, {
      method: action ? "POST" : "GET",
      headers,
    });
    return {
      html: await response.text(),
      consentAt: response.headers.get("x-toolmask-redirect")!,
      cookie: response.headers.get("set-cookie")!,
    };
  }

  async function comeBack(url: string, cookie = "") {
    const response = await fetch(url, { headers: { cookie: cookie.split(";")[0]! } });
    return { status: response.status, html: await response.text() };
  }

  /** The whole way from a prompt's link. Gives the query with which the person was asked. */
  async function connect(prompt: string, key = "ada", user = key, name = "Drive") {
    const { consentAt, cookie, html } = await page(linkIn(prompt), key, "connect", name);
    if (!consentAt) throw new Error(html);
    const back = await comeBack(service.consent(consentAt, user), cookie);
    if (back.status !== 200) throw new Error(back.html);
    return Object.fromEntries(new URL(consentAt).searchParams);
  }

  async function api(method: string, key: string, headers: object, body?: unknown): Promise<any> {
    const init = { method, headers: as(key, headers), body: JSON.stringify(body) };
    const response = await fetch("/connections/Drive", init);
    return { status: response.status, ...(await response.json()) };
  }

  /** Runs the latest long run to its end. As after a restart, its result is made of stored steps. */
  async function finishRun() {
    const steps = new Map<string, unknown>();
    for (const isLast of [false, true]) {
      const step = async (name: string, _: object, work: () => Promise<unknown>) => {
        if (!steps.has(name) && (isLast || name !== "end")) steps.set(name, await work());
        return steps.get(name);
      };
      await resume(worker.toolmask, env, runs.at(-1)!, { do: step } as never, () => {});
    }
  }

  const connected = async (key = "ada") => connect((await call("me", key)).text, key);
  return {
    service,
    ran,
    records,
    keys,
    store,
    env,
    isolate,
    restart,
    fetch,
    call,
    client,
    page,
    comeBack,
    connect,
    connected,
    finishRun,
    api,
  };
}
