import * as fc from "fast-check";
import { defineMask, fail, fn, serve, systemArg } from "toolmask";
import * as v from "valibot";
import { expect, test } from "vitest";
import { readMcpRequest } from "../../shared/server/mcp-request.ts";
import { answerWithSdk } from "../../shared/server/sdk/answer.ts";
import { shortcut } from "../../shared/server/shortcut.ts";

const base = {
  version: "1.0.0",
  description: "D.",
  input: v.object({ text: v.optional(v.string()) }),
  output: v.object({ text: v.string() }),
};
const masks = [
  defineMask({ ...base, name: "echo" }).run(({ input }) => ({
    text: input.text ?? fail("Say something."),
  })),
  defineMask({
    ...base,
    name: "picture",
    render: () => [{ type: "image", data: "AAAA", mimeType: "image/png" }],
  }).run(() => ({ text: "" })),
  defineMask({
    ...base,
    name: "tenant",
    system: { tenant: systemArg({ header: "x-tenant-id" }) },
  }).run(({ system }) => ({ text: system.tenant })),
  defineMask({ ...base, name: "scoped", scopes: ["admin"] }).run(() => ({ text: "" })),
];
const records: unknown[] = [];
const served = serve({
  masks,
  instructions: "Hello.",
  audit: (record) => records.push({ ...record, ms: 0 }),
}).toolmask;

const P = "io.modelcontextprotocol/";
const info = {
  name: "client",
  version: "1",
  title: "Client",
  icons: [{ src: "https://example.com/i.png", sizes: ["any"] }],
};
const abilities = {
  roots: { listChanged: true },
  sampling: {},
  elicitation: { form: {} },
  extensions: { "a/b": { types: ["x"] } },
};
const MESSAGES: [string, object | undefined][] = [
  ["initialize", { protocolVersion: "2025-06-18", capabilities: abilities, clientInfo: info }],
  ["notifications/initialized", undefined],
  ["ping", undefined],
  ["server/discover", {}],
  ["tools/list", {}],
  [
    "tools/call",
    {
      name: "echo",
      arguments: { text: 'é"\n' },
      _meta: { progressToken: 1, "client/id": "a", "client-turn": { id: "b", at: 1, last: true } },
    },
  ],
  ...["echo", "picture", "tenant", "scoped", "missing"].map((name): [string, object] => [
    "tools/call",
    { name },
  ]),
];

function wellFormed([method, params]: [string, any], modern: boolean) {
  const _meta = {
    ...params?._meta,
    [`${P}protocolVersion`]: "2026-07-28",
    [`${P}clientInfo`]: info,
    [`${P}clientCapabilities`]: abilities,
  };
  return structuredClone({
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": modern ? "2026-07-28" : "2025-11-25",
      ...(modern && { "mcp-method": method, "mcp-name": params?.name }),
    },
    body: {
      jsonrpc: "2.0",
      id: method.startsWith("notif") ? undefined : 1,
      method,
      params: modern ? { ...params, _meta } : params,
    },
  });
}

const KEYS = [
  "id",
  "result",
  "params",
  "cursor",
  "task",
  "_meta",
  "arguments",
  "name",
  "requestState",
  "inputResponses",
  "progressToken",
  "traceparent",
  "mcp-name",
  "mcp-method",
  "mcp-session-id",
  "mcp-param-x",
  "last-event-id",
  "x-tenant-id",
  "experimental",
  "extensions",
  "url",
  `${P}protocolVersion`,
  `${P}logLevel`,
  `${P}related-task`,
  "__proto__",
  "constructor",
];
const VALUES = [
  undefined,
  null,
  true,
  0,
  -1,
  1.5,
  2 ** 53,
  "",
  "x",
  "echo",
  "GET",
  "DELETE",
  "ping",
  "tools/list",
  "2026-07-28",
  "2025-03-26",
  "2024-11-05",
  "1999-01-01",
  "*/*",
  "application/json",
  "application/json; charset=UTF-8",
  "text/plain",
  "=?base64?ZWNobw==?=",
  [],
  ["x"],
  {},
  { a: 1 },
  { a: {} },
  { a: { b: "c" } },
];
const damage = fc.record({
  place: fc.nat(),
  key: fc.option(fc.constantFrom(...KEYS)),
  value: fc.constantFrom<unknown>(...VALUES),
});

/** Changes one member anywhere in the request, or adds one beside it. */
function spoil(request: object, { place, key, value }: any) {
  const places = (node: any): [object, string][] =>
    Object.keys(typeof node === "object" && node ? node : {}).flatMap((name) => [
      [node, name] as [object, string],
      ...places(node[name]),
    ]);
  const all = places(request);
  const [node, name] = all[place % all.length]!;
  Object.defineProperty(node, key ?? name, {
    value: structuredClone(value),
    enumerable: true,
    configurable: true,
  });
}

async function answer(way: typeof shortcut, { method, headers, body }: any) {
  const verb = ["GET", "DELETE"].includes(method) ? method : "POST";
  const sent = Object.entries(headers ?? {}).filter(
    ([name, value]) => typeof value === "string" && !name.includes("/"),
  );
  const request = new Request("http://127.0.0.1/mcp", {
    method: verb,
    headers: sent as never,
    body: verb === "GET" ? null : JSON.stringify(body),
  });
  const caller = { id: "test", scopes: [], claims: {}, host: true };
  records.length = 0;
  const mcpRequest = readMcpRequest(
    served,
    request,
    {
      env: {},
      caller,
      headers: request.headers,
      slots: served.slots,
    },
    await request.text(),
  );
  const response = await (mcpRequest instanceof Response ? mcpRequest : way(served, mcpRequest));
  if (!response) return undefined;
  const text = await response.text();
  return {
    status: response.status,
    headers: [...response.headers],
    body: text && JSON.parse(text),
    records: [...records],
  };
}

test("the shortcut takes the ordinary traffic of both eras", async () => {
  const taken = async (modern: boolean) => {
    const answers = [];
    for (const message of MESSAGES)
      answers.push(Boolean(await answer(shortcut, wellFormed(message, modern))));
    return answers.map(Number).join("");
  };
  expect([await taken(false), await taken(true)]).toEqual(["11101111100", "00011111100"]);
});

test("a call that may report progress is streamed only once it does", async () => {
  const count = fn({
    name: "count",
    labels: [],
    effect: "read",
    progress: true,
    run: ({ text }, { progress }) => (text && progress({ progress: 1, message: text }), {}),
  });
  const mask = defineMask({ ...base, name: "count", uses: { count } }).run(
    async ({ input, call }) => (await call.count(input), { text: "Done." }),
  );
  const config = serve({ masks: [mask], audit: () => {} }).toolmask;
  const send = async (text?: string) => {
    const params = { name: "count", arguments: { text }, _meta: { progressToken: 7 } };
    const { headers, body } = wellFormed(["tools/call", params], false);
    const request = new Request("http://127.0.0.1/mcp", { method: "POST", headers });
    const caller = { id: "test", scopes: [], claims: {}, host: true };
    const source = { env: {}, caller, headers: request.headers, slots: config.slots };
    const read = readMcpRequest(config, request, source, JSON.stringify(body));
    return (await shortcut(config, read as never))!;
  };
  expect((await (await send()).json()).result.structuredContent).toEqual({ text: "Done." });
  const events = (await (await send("Half.")).text()).match(/(?<=^data: ).*/gm)!;
  expect(events.map((event) => JSON.parse(event))).toMatchObject([
    { method: "notifications/progress", params: { progressToken: 7, message: "Half." } },
    { id: 1, result: { structuredContent: { text: "Done." } } },
  ]);
});

test("whatever it answers, valid or damaged, the SDK answers the same", async () => {
  const counts = { damaged: 0, declined: 0 };
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...MESSAGES),
      fc.boolean(),
      fc.array(damage, { maxLength: 3 }),
      async (message, modern, damages) => {
        const request = wellFormed(message, modern);
        for (const one of damages) spoil(request, one);
        const quick = await answer(shortcut, request);
        if (!quick) counts.declined++;
        else if (damages.length > 0) counts.damaged++;
        if (quick) expect(quick).toEqual(await answer(answerWithSdk, request));
      },
    ),
    { seed: 5, numRuns: 8000 },
  );
  expect(Math.min(counts.damaged, counts.declined)).toBeGreaterThan(500);
});
