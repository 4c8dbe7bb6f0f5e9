import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { defineMask, fn, savedValue, serve, systemArg } from "toolmask";
import type { ServeOptions } from "toolmask";
import { conversations } from "toolmask/state";
import * as v from "valibot";
import { onTestFinished } from "vitest";
import { keyEntry } from "../../support/clients.ts";
import { memoryStore } from "../memory.ts";

export const ORIGIN = "https://tools.example.com";
export const YES = { action: "accept", content: { approve: true } };
export const NO = { action: "accept", content: { approve: false } };
export const KINDS = ["1.x", "2.x with default options", "2.x in 2026-07-28"] as const;

const KEYS = [
  keyEntry("ada", "ada", ["pay"], { tenant: "acme" }),
  keyEntry("ada-too", "ada", ["pay", "more"], { tenant: "acme" }),
  keyEntry("ada-reduced", "ada", [], { tenant: "acme" }),
  keyEntry("ada-elsewhere", "ada", ["pay"], { tenant: "globex" }),
  keyEntry("bob", "bob", ["pay"], { tenant: "acme" }),
  keyEntry("host", "host", ["pay", "toolmask:host"]),
  keyEntry("host-reduced", "host", ["pay"]),
];
const None = v.object({});
export const base = { version: "1.0.0", description: "A test.", input: None, output: None };

export const linkIn = (text: string) => /https:\S+/.exec(text)![0];

function testMasks(ran: string[]) {
  const operation = (name: string, effect: "read" | "write", labels: string[], audience?: string) =>
    fn({
      name,
      effect,
      labels,
      audience,
      realm: "tests",
      run: (input: string) => (ran.push(input), {}),
    });
  const tenant = systemArg({ header: "x-tenant-id" });
  const user = savedValue({ name: "user", schema: v.string(), missing: "Sign in first." });
  const sending = { ...base, input: v.object({ to: v.string() }) };
  return [
    defineMask({
      ...sending,
      name: "pay",
      scopes: ["pay"],
      system: { tenant },
      uses: { pay: operation("pay", "write", []) },
      confirm: ({ input }) => `Pay ${input.to}?`,
    }).run(({ input, call }) => call.pay(input.to)),
    defineMask({
      ...sending,
      name: "send",
      uses: { send: operation("send", "write", ["egress"]) },
    }).run(({ input, call }) => call.send(input.to)),
    defineMask({
      ...base,
      name: "read",
      uses: { read: operation("read", "read", ["private", "untrusted"], "<b>\u202e") },
    }).run(({ call }) => call.read("read")),
    defineMask({ ...sending, name: "sign_in", saves: { user } }).run(
      ({ input, save }) => (save.user(input.to), {}),
    ),
    defineMask({ ...base, name: "close", system: { user }, confirm: "Close?" }).run(
      ({ system }) => (ran.push(system.user), {}),
    ),
    defineMask({ ...base, name: "ping", confirm: "Ping?" }).run(() => (ran.push("ping"), {})),
    defineMask({ ...base, name: "plain" }).run(() => ({})),
  ];
}

interface ClientOptions {
  key?: string | null;
  headers?: Record<string, string>;
  name?: string;
  /** The user's answer to each question. "unhandled": it declares elicitation and has no handler. */
  answer?: object | "unhandled" | ((context: any) => unknown);
}

/** A Worker in this process. Each request reaches a new isolate of it, over one store. */
export function world(options: Partial<ServeOptions> = {}) {
  const ran: string[] = [];
  const records: any[] = [];
  const storeCalls: string[] = [];
  const store = memoryStore();
  store.fail = ({ method }) => void storeCalls.push(method);
  const env = { CONVERSATIONS: store, TOOLMASK_API_KEYS: KEYS };
  const masks = testMasks(ran);
  const audit = (record: object) => void records.push(record);
  const responses: Response[] = [];
  const fetch = async (url: string | URL, init?: RequestInit) => {
    const worker = serve({ masks, state: conversations(), audit, ...options });
    const response = await worker.fetch(new Request(new URL(url, ORIGIN), init), env);
    if (init?.method === "POST") responses.push(response);
    return response;
  };
  const as = (key: string | null, headers: object) => ({
    ...(key && { authorization: `Bearer ${key}` }),
    ...headers,
  });

  async function connect(kind: (typeof KINDS)[number], given: ClientOptions = {}) {
    const { key = "ada", headers = {}, name = "test", answer } = given;
    const capabilities = answer ? { elicitation: {} } : {};
    const modern = kind === "2.x in 2026-07-28" && {
      versionNegotiation: { mode: "auto" as const },
    };
    const info = { name, version: "1" };
    const client: any =
      kind === "1.x"
        ? new Client1(info, { capabilities })
        : new Client(info, { capabilities, ...modern });
    const asked: string[] = [];
    const handle = ({ params }: any, context: unknown) => {
      asked.push(params.message);
      return typeof answer === "function" ? answer(context) : answer;
    };
    if (answer && answer !== "unhandled") {
      client.setRequestHandler(kind === "1.x" ? ElicitRequestSchema : "elicitation/create", handle);
    }
    const Transport = kind === "1.x" ? Transport1 : StreamableHTTPClientTransport;
    const requestInit = { headers: as(key, headers) };
    const transport = new Transport(new URL("/mcp", ORIGIN), { fetch, requestInit });
    await client.connect(transport);
    onTestFinished(() => client.close());
    const call = async (tool: string, to?: string, more: object = {}, _meta?: object) => {
      const params = { name: tool, arguments: to === undefined ? {} : { to }, _meta };
      const result = await (kind === "1.x"
        ? client.callTool(params, undefined, more)
        : client.callTool(params, more));
      return { ...result, text: result.content.map((block: any) => block.text).join("\n") };
    };
    return { client, call, asked, session: transport.sessionId };
  }

  /** The page behind a link, as its script asks for it. */
  function page(link: string, key: string | null = "ada", headers = {}) {
    const load = async (query?: Record<string, string>) => {
      const response = await fetch(`${link}/view?${new URLSearchParams(query)}`, {
        method: query ? "POST" : "GET",
        headers: as(key, { origin: ORIGIN, ...headers }),
      });
      return { status: response.status, html: await response.text() };
    };
    const press = async (action: string) => {
      const button = new RegExp(`name="${action}"(?: value="(.*?)")?`).exec((await load()).html)!;
      return load({ action, value: button[1] ?? "" });
    };
    return { load, press };
  }

  async function api(method: string, path: string, key: string, headers = {}, body?: unknown) {
    const init = { method, headers: as(key, headers), body: JSON.stringify(body) };
    const response = await fetch(path, init);
    return { status: response.status, ...(await response.json()) };
  }

  return { env, ran, records, store, storeCalls, responses, fetch, connect, page, api };
}
