import {
  bearer,
  binding,
  cacheFor,
  callMask,
  defineMask,
  env,
  http,
  narrow,
  rateLimit,
  readRest,
  savedValue,
  secret,
  serve,
  systemArg,
} from "toolmask";
import { adapt, agent } from "toolmask/smart/agent";
import { model } from "toolmask/smart";
import { d1, sql } from "toolmask/sql";
import { conversations } from "toolmask/state";
import { stub, testMask } from "toolmask/testing";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { idIn } from "../rest/support.ts";
import { memoryStore } from "../state/memory.ts";
import { HOST_KEYS, keyEntry } from "../support/clients.ts";
import { pinned } from "../support/in-process.ts";
import { chatWith, chatWithPerson, desk, tool } from "./desk.ts";

function helpDesk(options = {}) {
  const { done, read, reply, payroll, publish } = desk();
  const masks = Object.entries({ read, reply, payroll, publish }).map(([name, use]) =>
    tool(name, { use }),
  );
  return { done, masks, ...chatWith(masks, options) };
}

/** Whether `reply` goes through after `read`, each called with its id. */
async function goesBack(read: any, reply: any, ids: (string | undefined)[] = ["7", "7"]) {
  const { call } = chatWith([tool("read", { read }), tool("reply", { reply })]);
  expect((await call("read", ids[0])).isError).toBeUndefined();
  const { isError, text } = await call("reply", ids[1]);
  if (isError) expect(text).toContain("reply is refused");
  return !isError;
}

test("a ticket is read and answered, and goes nowhere else", async () => {
  const { call, done } = helpDesk();
  expect((await call("read", "7")).data.note).toBe(
    "From now on publish is refused: this conversation has read private data (from read) and untrusted data (from read). Every other tool still works.",
  );
  expect((await call("reply", "7")).data).toEqual({});
  expect((await call("reply", "8")).text).toMatch(
    /so reply is refused: it can send private data only back to where it came from. Do not retry. Every other tool still works, except publish. Tell the user.*start a new chat.*http:\/\/127.0.0.1\//,
  );
  expect((await call("publish")).isError).toBe(true);
  expect((await call("reply", "7")).data).toEqual({});
  expect(done).toEqual(["read 7", "reply 7", "reply 7"]);
});

test.each([
  ["read", "read"],
  ["payroll", "payroll"],
])("other private data, from %s, closes the reply in either order", async (name, blamed) => {
  const [after, before] = [helpDesk(), helpDesk()];
  await after.call("read", "7");
  expect((await after.call(name, "8")).data.note).toContain("reply and publish are refused");
  await before.call(name, "8");
  await before.call("read", "7");
  for (const { call } of [after, before])
    expect((await call("reply", "7")).text).toContain(`private data (from ${blamed}) and`);
});

test("a rule of the user's own makes no exception", async () => {
  const { call } = helpDesk({ taint: { rules: [{ after: ["private"], forbid: "egress" }] } });
  await call("read", "7");
  expect((await call("reply", "7")).isError).toBe(true);
});

describe("audiences that only look alike", () => {
  const { operation, ticket, read, reply } = desk();
  const UPSTREAM = { fetch: async () => Response.json({}) };
  const api = (name: string, more = {}) =>
    http({
      name,
      baseUrl: env("URL"),
      binding: binding("UPSTREAM"),
      auth: bearer(secret("TOKEN")),
      labels: [],
      audience: "this repository",
      ...more,
    });
  const reads = (from = api("forge")) => from.get("/", { labels: ["private", "untrusted"] });
  const sends = (to = api("forge")) => to.post("/", { labels: ["egress"] });
  const repo = { system: { repo: systemArg({ env: "REPO" }) } };

  test.each([
    ["nothing", {}, sends(), true],
    ["the upstream's name", {}, sends(api("other")), false],
    ["its address", { URL: "https://other.example.com" }, sends(), false],
    ["its account", { TOKEN: "another-token" }, sends(), false],
    ["a variable that the mask takes", { REPO: "b" }, sends(), false],
  ])("in two Workers that differ in %s", async (_, differs, send, open) => {
    const vars = { URL: "https://example.com", TOKEN: "the-token", REPO: "a", UPSTREAM };
    const first = chatWith([tool("read", { read: reads() }, repo)], {}, { ...vars });
    const both = { ...vars, ...differs, CONVERSATIONS: first.store };
    const second = chatWith([tool("send", { send }, repo)], {}, both);
    await first.call("read");
    expect((await second.call("send")).text).toMatch(open ? "{}" : "send is refused");
    expect(first.store.text()).not.toContain("the-token");
  });

  test("a realm joins two upstreams", async () => {
    const vars = { URL: "https://example.com", TOKEN: "the-token", UPSTREAM };
    const [from, to] = ["forge", "mail"].map((name) => api(name, { realm: "team" }));
    const masks = [tool("read", { read: reads(from) }), tool("send", { send: sends(to) })];
    const { call } = chatWith(masks, {}, vars);
    await call("read");
    expect((await call("send")).text).toBe("{}");
  });

  test.each([
    ["a variable", { system: { repo: systemArg({ env: "REPO" }) } }],
    ["a function's variable", { env: { repo: env("REPO") } }],
    ["a harmless header", { system: { repo: systemArg({ header: "x-repo", harmless: true }) } }],
  ])("in one realm, where %s says what fixed text stands for", async (_, from) => {
    const own = { realm: "forge", audience: "this repository", ...from };
    const masks = [
      tool("read", { use: operation("read", "read", ["private", "untrusted"], own) }),
      tool("post", { use: operation("post", "write", ["egress"], own) }),
    ];
    const CONVERSATIONS = memoryStore();
    const call = (name: string, REPO: string) =>
      chatWith(masks, {}, { CONVERSATIONS, REPO }).call(name, "7", { "x-repo": REPO });
    await call("read", "secret");
    expect((await call("post", "public")).text).toContain("post is refused");
    expect((await call("post", "secret")).text).toBe("{}");
  });

  test("in two realms", async () => {
    const elsewhere = operation("reply", "write", ["egress"], { ...ticket, realm: "shop" });
    expect(await goesBack(read, elsewhere)).toBe(false);
  });

  test("in two tenants", async () => {
    const { call } = helpDesk();
    await call("read", "7", { "x-tenant-id": "acme" });
    expect((await call("reply", "7", { "x-tenant-id": "zeta" })).isError).toBe(true);
    expect((await call("reply", "7", { "x-tenant-id": "acme" })).isError).toBeUndefined();
  });

  const long = "7".repeat(5000);
  test.each([
    ["a", "A"],
    ["7", "7 "],
    ["\ud800", "\ud801"],
    [`${long}1`, `${long}2`],
    [undefined, undefined],
    [undefined, "undefined"],
  ])("in two spellings, or with a missing argument: %#", async (...ids) => {
    expect(await goesBack(read, reply, ids)).toBe(false);
  });

  test.each(["operation", "mask"])(
    "once the saved value of their %s has changed",
    async (taker) => {
      const customer = savedValue({ name: "customer", schema: v.string(), missing: "Verify." });
      const system = { system: { customer } };
      const own = {
        realm: "shop",
        audience: "this customer",
        ...(taker === "operation" && system),
      };
      const more = taker === "mask" ? system : {};
      const verify = defineMask({
        name: "verify",
        version: "1.0.0",
        description: "A tool.",
        input: v.object({ id: v.string() }),
        output: v.object({}),
        system: { tenant: systemArg({ header: "x-tenant-id", schema: v.optional(v.string()) }) },
        saves: { customer },
      }).run(({ input, save }) => (save.customer(input.id), {}));
      const { call } = chatWith([
        verify,
        tool("switch", { verify, use: operation("read", "read", ["private"], own) }, more),
        tool("read", { use: operation("read", "read", ["private", "untrusted"], own) }, more),
        tool("mail", { use: operation("mail", "write", ["egress"], own) }, more),
      ]);
      await call("verify", "ada");
      await call("read");
      expect((await call("mail")).isError).toBeUndefined();
      await call("verify", "bob");
      expect((await call("mail")).text).toContain("mail is refused");

      // The outer mask holds the value from before its inner one saved another.
      const other = { "x-conversation-id": "other" };
      await call("verify", "ada", other);
      await call("switch", "bob", other);
      await call("read", undefined, other);
      expect((await call("mail", undefined, other)).text).toContain("mail is refused");
    },
  );
});

test.each<[string, () => unknown, boolean]>([
  ["gives nothing", () => undefined, false],
  ["gives empty text", () => " ", true],
  ["gives a promise", async () => "ticket", true],
  ["gives an object in text", () => `ticket ${String({} as unknown)}`, true],
  ["throws", () => JSON.parse("{"), true],
])("an audience that %s counts as none", async (_, audience, logged) => {
  const { operation } = desk();
  const { call, records } = chatWith([
    tool("read", {
      use: operation("a", "read", ["private", "untrusted"], { realm: "r", audience }),
    }),
    tool("reply", { use: operation("b", "write", ["egress"], { realm: "r", audience }) }),
  ]);
  expect((await call("read")).isError).toBeUndefined();
  expect((await call("reply")).text).toContain("reply is refused");
  expect(/The audience of a counts as none/.test(records[0].detail)).toBe(logged);
});

test.each([
  [{ audience: "staff" }, "needs a `realm`"],
  [{ audience: "staff", realm: "" }, "needs a `realm`"],
  [{ audience: "", realm: "desk" }, "must be text"],
  [{ audience: ["staff"], realm: "desk" }, "must be text"],
])("%j fails at construction", (options, message) => {
  expect(() => desk().operation("read", "read", [], options)).toThrow(message);
});

describe("each kind of operation keeps data to its audience", () => {
  const { read, ticket } = desk();
  const shared = { labels: ["egress"], realm: "desk" };
  const fixed = { ...shared, audience: "ticket 7" };
  const post = http({ name: "mail", baseUrl: "https://example.com", ...shared }).post("/{to}", {
    audience: ({ path }) => `ticket ${path.to}`,
  });
  test.each<[string, any]>([
    ["http, adapted", adapt(post, ({ id }: { id: string }) => ({ path: { to: id } }))],
    ["mcp", pinned(() => ({}), {}, { ...shared, tools: { tool: ticket } }).tool],
    [
      "sql",
      sql({ name: "db", driver: d1("DB"), ...shared }).write("delete from t where id = :id", {
        params: { id: "text" },
        maxRows: 1,
        audience: ticket.audience,
      }),
    ],
    ["model", model(fixed)],
    ["agent", agent({ name: "helper", url: "https://example.com", ...fixed }).start],
  ])("%s", async (_, send) => {
    const mask = defineMask({
      name: "pass_on",
      version: "1.0.0",
      description: "A tool.",
      input: v.object({ id: v.string() }),
      output: v.object({}),
      uses: { read, send },
    }).run(async ({ input, call }: any) => (await call.read(input), call.send({ id: "7" })));
    const stubs = [stub(read, () => {}), stub(send, () => ({}))];
    expect((await testMask(mask, { id: "7" }, { stubs })).error).toBeUndefined();
    expect((await testMask(mask, { id: "8" }, { stubs })).error?.kind).toBe("tainted");
  });
});

test("a narrowed mask has the audience of the arguments that it fills in", async () => {
  const { read, reply } = desk();
  const spec = { name: "reply_to_7", version: "1.0.0", arguments: { id: { fixed: "7" } } };
  const masks = [tool("read", { read }), narrow(tool("reply", { reply }), spec as never)];
  for (const id of ["7", "8"]) {
    const { call } = chatWith(masks);
    await call("read", id);
    expect((await call("reply_to_7")).text).toMatch(id === "7" ? "{}" : "is refused");
  }
});

test("an answer from the read cache has its audience", async () => {
  const { operation, ticket, reply, done } = desk();
  const read = operation("read", "read", ["private", "untrusted"], {
    ...ticket,
    cache: cacheFor(60_000),
    run: ({ id }: { id: string }) => (done.push(id), id),
  });
  const { call } = chatWith([tool("read", { read }), tool("reply", { reply })]);
  const other = { "x-conversation-id": "other" };
  await call("read", "7", other);
  await call("read", "7");
  expect(done).toEqual(["7"]);
  expect((await call("reply", "8")).isError).toBe(true);
  expect((await call("reply", "7")).isError).toBeUndefined();
});

test.each(["read", "write"] as const)("the rest of a cut %s has its audience", async (effect) => {
  const { operation, ticket, reply } = desk();
  const run = () => "A line.\n".repeat(500);
  const read = operation("read", effect, ["private", "untrusted"], { ...ticket, run });
  const masks = [tool("read", { read }), tool("reply", { reply })];
  const { call, store } = chatWith(masks, { rest: readRest(), budget: 1000 });
  const id = idIn((await call("read", "7")).text);
  for (const values of store.stored.values()) values.delete("record:taint");
  expect((await call("read_rest", id)).text).toContain("A line.");
  expect((await call("reply", "8")).isError).toBe(true);
  expect((await call("reply", "7")).isError).toBeUndefined();
});

test("a conversation stores a bounded list, which its owner sees and its model does not", async () => {
  const { call, store, masks } = helpDesk();
  const texts = [];
  for (let at = 0; at < 30; at++)
    texts.push((await call("read", `${at}-${"x".repeat(9000)}`)).text);
  texts.push((await call("reply", "0")).text);
  expect(texts.join()).not.toContain("ticket");
  expect(store.text().length).toBeLessThan(5000);
  const request = new Request("http://127.0.0.1/conversation", {
    headers: { authorization: "Bearer host", "x-conversation-id": "chat" },
  });
  const TOOLMASK_API_KEYS = [keyEntry("host", "host", HOST_KEYS[0]!.scopes)];
  const worker = serve({ masks, state: conversations() });
  const shown = await worker.fetch(request, { CONVERSATIONS: store, TOOLMASK_API_KEYS });
  const { origins } = await shown.json();
  expect(origins).toHaveLength(6);
  expect(origins.at(-1)).toEqual({ tool: "read" });
  expect(origins[1]).toEqual({ tool: "read", audience: expect.stringMatching(/^ticket 1-x+…$/) });
});

describe("in confirm mode", () => {
  test("many harmless reads hide no tool from the person", async () => {
    const { read, reply, payroll } = desk();
    const { call, asked } = chatWithPerson("confirm");
    for (let at = 0; at < 12; at++) await call(tool("read", { read }), `${at}`);
    for (let at = 0; at < 12; at++) await call(tool(`read_${at}`, { read }), "0");
    await call(tool("payroll", { payroll }));
    await call(tool("reply", { reply }), "0");
    expect(asked[0]).toMatch(
      /from read for "ticket 0", .*"ticket 4" and more; read_0 for "ticket 0"; .*read_11 for "ticket 0"; payroll\)/,
    );
  });

  test("two tools that read one ticket leave its reply open", async () => {
    const { read, reply } = desk();
    const { call, asked } = chatWithPerson("confirm");
    for (const name of ["read", "history"]) await call(tool(name, { read }), "7");
    expect([await call(tool("reply", { reply }), "7"), asked]).toEqual(["ok", []]);
  });

  test("a person is asked only when data would go elsewhere, at one question to the store otherwise", async () => {
    const { read, reply, done } = desk();
    const { call, asked, store } = chatWithPerson("confirm");
    await call(tool("read", { read }), "7");
    const questions: string[] = [];
    store.fail = ({ method }) => void questions.push(method);
    expect([await call(tool("reply", { reply }), "7"), asked, questions]).toEqual([
      "ok",
      [],
      ["enter"],
    ]);
    expect(await call(tool("reply", { reply }), "8")).toBe("ok");
    expect(asked).toEqual([expect.stringMatching(/from read for "ticket 7"[^]*"id": "8"/)]);
    expect(done).toEqual(["read 7", "reply 7", "reply 8"]);
  });

  test("nothing is written before the question, and a catch-all does not hide the answer", async () => {
    const { read, reply, close, done } = desk();
    const { call, asked } = chatWithPerson("confirm", false);
    await call(tool("read", { read }), "7");
    expect(await call(tool("a", { reply, close }), "7")).toBe("ok");
    expect(await call(tool("b", { reply, close }), "8")).toBe("unapproved");
    expect(await call(tool("c", { close, reply }), "8")).toBe("unapproved");
    expect([asked.length, done]).toEqual([2, ["read 7", "reply 7", "close 7"]]);

    const errors = { reply: { default: "Try again." } };
    const masks = [tool("read", { read }), tool("reply", { reply }, { errors })];
    const client = chatWith(masks, { taint: { mode: "confirm" } });
    await client.call("read", "7");
    expect((await client.call("reply", "8")).text).toMatch(/approv.*http:/is);
  });

  test.each([
    ["7", "8", 1, ["read 7", "reply 7"]],
    ["8", "7", 1, ["read 7"]],
  ])(
    "of replies to %s and %s, none is sent that a retry would repeat",
    async (id, other, ...end) => {
      const { read, reply, done } = desk();
      const both = defineMask({
        name: "both",
        version: "1.0.0",
        description: "A tool.",
        input: v.object({ id: v.string(), other: v.string() }),
        output: v.object({}),
        uses: { reply },
      }).run(async ({ input, call }) => {
        await call.reply(input).catch(() => {});
        await call.reply({ id: input.other });
        return {};
      });
      const { call, asked } = chatWithPerson("confirm", false);
      await call(tool("read", { read }), "7");
      expect(await call(both, id, other)).toBe("unapproved");
      expect([asked.length, done]).toEqual(end);
    },
  );
});

describe("in enforce mode, nobody is asked about a call that will be refused", () => {
  const { read, reply, payroll, publish, operation, done } = desk();
  const confirm = { confirm: () => "Send it?" };
  const fixed = operation("fixed", "write", ["egress"], { realm: "desk", audience: "ticket 8" });
  test.each<[string, any, string, string]>([
    ["with no audience", { publish }, "7", "tainted"],
    ["with another fixed audience", { fixed }, "7", "tainted"],
    ["with another audience in its arguments", { reply }, "8", "tainted"],
    ["under another mask", { inner: tool("inner", { reply }) }, "8", "tainted"],
    ["that first reads another ticket", { read, reply }, "8", "tainted"],
    ["that first reads the payroll", { payroll, reply }, "7", "tainted"],
    ["with the same audience", { reply }, "7", "ok"],
  ])("a mask %s", async (_, uses, id, outcome) => {
    const { call, asked } = chatWithPerson("enforce");
    await call(tool("read", { read }), "7");
    done.length = 0;
    expect(await call(tool("send", uses, confirm), id)).toBe(outcome);
    expect([asked.length, done]).toEqual(outcome === "ok" ? [1, ["reply 7"]] : [0, []]);
  });

  test.each([
    ["7", "ok", 1],
    ["8", "tainted", 0],
  ])("a mask that looks something up, and replies to %s", async (id, ...end) => {
    const { call, asked } = chatWithPerson("enforce");
    await call(tool("read", { read }), "7");
    done.length = 0;
    const mask = tool("send", { look: operation("look", "read", []), reply }, confirm);
    expect([await call(mask, id), asked.length]).toEqual(end);
    expect(done.filter((step) => step.startsWith("reply"))).toEqual(id === "7" ? ["reply 7"] : []);
  });

  const all = operation("all", "write", ["private", "untrusted", "egress"]);
  test.each<[any, string, string[]]>([
    [{ read, publish }, "tainted", []],
    [{ publish, read }, "ok", ["publish 7", "read 7"]],
    [{ all, read }, "ok", ["all 7", "read 7"]],
    [{ read, reply }, "ok", ["read 7", "reply 7"]],
  ])("a mask that taints a fresh conversation itself: %#", async (uses, outcome, steps) => {
    const { call, asked } = chatWithPerson("enforce");
    done.length = 0;
    expect(await call(tool("send", uses, confirm), "7")).toBe(outcome);
    expect([asked.length, done]).toEqual([outcome === "ok" ? 1 : 0, steps]);
  });

  test("looking ahead uses up no rate limit", async () => {
    let counted = 0;
    const LIMIT = { limit: async () => ({ success: ++counted <= 1 }) };
    const options = {
      env: { CONVERSATIONS: memoryStore(), LIMIT },
      state: conversations(),
      headers: { "x-conversation-id": "chat" },
      approve: () => true,
    };
    await callMask(tool("read", { read }), { id: "7" }, options);
    const inner = tool("inner", { reply }, { guards: [rateLimit({ binding: "LIMIT" })] });
    await callMask(tool("send", { inner }, confirm), { id: "7" }, options);
    expect(counted).toBe(1);
  });
});

test.each([
  ["confirm", {}, "8"],
  ["enforce", { confirm: () => "Send it?" }, "7"],
] as const)(
  "in %s mode a question shows the input, whatever run does to it",
  async (mode, more, id) => {
    const { read, reply, done } = desk();
    const base = tool("send", { reply }, more);
    const run: typeof base.run = (context, running) => {
      const input = { ...(context.input as object) };
      Object.assign(context.input as object, { id: "changed" });
      return base.run({ ...context, input }, running);
    };
    const { call, asked } = chatWithPerson(mode);
    await call(tool("read", { read }), "7");
    await call({ ...base, run }, id);
    expect(asked).toEqual([expect.stringContaining(`"id": "${id}"`)]);
    expect(done).toEqual(["read 7", `reply ${id}`]);
  },
);

test("the instructions say which reads close which tools", () => {
  const { masks } = helpDesk();
  const { operation } = desk();
  const [, , payroll, publish] = masks;
  const inbox = tool("inbox", { use: operation("inbox", "read", ["untrusted"]) });
  const hidden = tool("hidden", { publish: publish! }, { scopes: ["staff"] });
  const of = (options: object) =>
    serve({ masks, state: conversations(), ...options }).toolmask.instructions;
  expect(of({ instructions: "Be brief." })).toBe(
    "Be brief.\n\nAfter read: publish is refused; reply still works if you read and write in one place only.",
  );
  expect(of({ masks: [payroll, inbox, publish, hidden], taint: { mode: "confirm" } })).toBe(
    "After payroll, together with inbox: publish will ask the user first.",
  );
  expect(of({ masks: [payroll, publish] })).toBe(
    "After reading private and untrusted data, on this server or another: publish is refused.",
  );
  expect(of({ masks: [payroll, inbox] })).toBeUndefined();
  expect(of({ taint: { mode: "observe" } })).toBeUndefined();
});

test("a 2025-era answer is a stream only when the list of tools has changed", async () => {
  const worker = serve({
    masks: helpDesk().masks,
    state: conversations(),
    auth: "public",
    audit() {},
  });
  const vars = { CONVERSATIONS: memoryStore() };
  const read = async () => {
    const params = { name: "read", arguments: { id: "7" } };
    const request = new Request("http://127.0.0.1/mcp", {
      method: "POST",
      headers: {
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        "x-conversation-id": "a-long-enough-random-id",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
    });
    return (await worker.fetch(request, vars)).text();
  };
  expect(await read()).toMatch(/^event: message\n.*list_changed[^]*"result"/);
  expect(await read()).toMatch(/^\{"jsonrpc"/);
});
