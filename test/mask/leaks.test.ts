import * as fc from "fast-check";
import { basic, binding, callMask, defineMask, fn, http, narrow, open } from "toolmask";
import { secret, serve, systemArg } from "toolmask";
import { d1, sql } from "toolmask/sql";
import { conversations } from "toolmask/state";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { tracking } from "../../shared/policy/tracking.ts";
import { mapStrings } from "../../shared/util/map-strings.ts";
import { block, pinned, served } from "../support/in-process.ts";

const about = { version: "1.0.0", description: "For tests.", input: v.object({}) };
const source = (run: (key: string) => unknown, labels: string[] = []) =>
  fn({
    name: "source",
    effect: "read",
    labels,
    env: { key: secret("KEY") },
    run: (_: object, { env }) => run(env.key),
  });
const blind = (run: () => unknown) => fn({ name: "blind", effect: "read", labels: [], run });

/** Passes on what `read` makes of an operation's result. */
const passing = (name: string, operation: any, read = (result: any): unknown => result) =>
  defineMask({
    ...about,
    name,
    output: v.object({ value: open(v.unknown()) }),
    uses: { operation },
  }).run(async ({ call }: any) => ({ value: await read(await call.operation()) }));
const owner = passing(
  "owner",
  source(() => "nothing"),
);

class Fields {
  inner: unknown;
  constructor(inner: unknown) {
    this.inner = inner;
  }
}
class Private {
  #inner: unknown;
  constructor(inner: unknown) {
    this.#inner = inner;
  }
  get inner() {
    return this.#inner;
  }
  async load() {
    return this.#inner;
  }
  toJSON() {
    return { inner: this.#inner };
  }
}

/** How to put a value in a container, and how a mask takes it out again. */
const CONTAINERS: Record<string, [(value: any) => unknown, (held: any) => unknown]> = {
  object: [(inner) => ({ inner }), (held) => held.inner],
  frozen: [(inner) => Object.freeze(new Fields(inner)), (held) => held.inner],
  list: [(inner) => [inner], (held) => held[0]],
  instance: [(inner) => new Fields(inner), (held) => ({ ...held }).inner],
  getter: [(inner) => new Private(inner), (held) => held.inner],
  method: [(inner) => new Private(inner), (held) => held.load()],
  closure: [(inner) => ({ get: () => inner, toJSON: () => ({ inner }) }), (held) => held.get()],
  map: [(inner) => new Map([["inner", inner]]), (held) => held.get("inner")],
  set: [(inner) => new Set([inner]), (held) => [...held][0]],
  error: [(inner) => Object.assign(new Error("No."), { inner }), (held) => held.inner],
  promise: [(inner) => ({ inner: Promise.resolve(inner) }), (held) => held.inner],
  cycle: [
    (inner) => {
      const held: any = { inner };
      return Object.defineProperty(Object.assign(held, { self: held }), "toJSON", {
        value: () => 0,
      });
    },
    (held) => held.self.self.inner,
  ],
};

const base64 = (text: string) => Buffer.from(text).toString("base64");
const BLOCKS: Record<string, (text: string) => object> = {
  text: (text) => ({ content: [block(text)] }),
  json: (text) => ({ content: [block({ [text]: [text] })] }),
  link: (text) => ({
    content: [
      {
        type: "resource_link",
        uri: `https://example.com/?${encodeURIComponent(text)}`,
        name: text,
      },
    ],
  }),
  resource: (text) => ({ content: [{ type: "resource", resource: { uri: "file:///a", text } }] }),
  blob: (text) => ({
    content: [{ type: "resource", resource: { uri: "file:///a", blob: base64(text) } }],
  }),
  image: (text) => ({
    content: [{ type: "image", mimeType: "image/svg+xml", data: base64(text) }],
  }),
  meta: (text) => ({ content: [], _meta: { text } }),
  error: (text) => ({ content: [block(text)], isError: true }),
};

test("a secret of the Worker leaves through no container, block or upstream of any mask", async () => {
  let planted = "";
  let plan: any;
  const server = pinned(() => BLOCKS[plan.block]!(planted));
  const rows = () => ({ results: [{ text: planted }], meta: {} });
  const statement = {
    bind: () => statement,
    all: async () => rows(),
    raw: async () => [["text"], [planted]],
  };
  const env: any = {
    ...server.env,
    API: { fetch: async () => Response.json({ text: planted }, { status: plan.status }) },
    DB: { prepare: () => statement, batch: async (all: unknown[]) => all.map(rows) },
  };
  const api = http({
    name: "api",
    baseUrl: "http://127.0.0.1",
    binding: binding("API"),
    labels: [],
    readable: "text",
  });
  const nested = blind(() =>
    plan.containers.reduce((inner: unknown, name: string) => CONTAINERS[name]![0](inner), planted),
  );
  const unpack = async (held: unknown) => {
    for (const name of plan.containers.toReversed()) held = await CONTAINERS[name]![1](held);
    // A promise's value is redacted only on its way out. Nothing there could find two halves.
    if (plan.containers.includes("promise")) return held;
    return [String(held).slice(0, plan.padding + 6), String(held).slice(plan.padding + 6)];
  };
  const masks = [
    passing("whole", nested),
    passing("unpacked", nested, unpack),
    passing("api", api.get("", { response: v.object({ text: v.string() }) })),
    passing(
      "database",
      sql({ name: "db", driver: d1("DB"), labels: [] }).read("SELECT text FROM t", {
        row: { text: "text" },
      }),
    ),
    narrow(server.tool, { keep: ["_meta"] }),
  ];
  const { call, logs } = await served([owner, ...masks], env);

  const leaks = async (name: string) => {
    const result = await call(name);
    const binary = result.content.map((one: any) =>
      Buffer.from(one.data ?? one.resource?.blob ?? "", "base64"),
    );
    return /Zq9\d/.test(JSON.stringify(result) + binary.join() + logs.splice(0).join());
  };
  const plans = fc.record({
    key: fc
      .tuple(fc.nat(1e9), fc.constantFrom("", "/", "+ =", '"', "é"))
      .map(([n, mark]) => `Zq9${n}${mark}Zq9${n}x`),
    padding: fc.nat(5),
    containers: fc.array(fc.constantFrom(...Object.keys(CONTAINERS)), { maxLength: 3 }),
    block: fc.constantFrom(...Object.keys(BLOCKS)),
    status: fc.constantFrom(200, 400),
  });
  await fc.assert(
    fc.asyncProperty(plans, async (given) => {
      plan = given;
      planted = `${".".repeat(plan.padding)}${plan.key}.`;
      env.KEY = plan.key;
      for (const { name } of masks) expect(await leaks(name), name).toBe(false);
      // The same text is found when it is no secret.
      env.KEY = "another-secret";
      for (const { name } of masks.slice(1)) expect(await leaks(name), name).toBe(true);
    }),
    { seed: 14, numRuns: 120 },
  );
});

describe("JSON whose text does not spell the secret", () => {
  const read = (
    text: string,
    use: (answer: any, key: string) => unknown,
    headers = {},
    response: v.GenericSchema = v.unknown(),
  ) => {
    const api = http({
      name: "api",
      baseUrl: "http://127.0.0.1",
      binding: binding("API"),
      labels: [],
    });
    const mask = defineMask({
      ...about,
      name: "m",
      system: { key: systemArg({ env: secret("KEY") }) },
      output: v.object({ value: open(v.unknown()) }),
      uses: { get: api.get("", { response, full: true }) },
    }).run(async ({ call, system }) => ({ value: use(await call.get(), system.key) }));
    const API = { fetch: async () => new Response(text, { headers }) };
    return async (KEY: string) => (await callMask(mask, {}, { env: { API, KEY } })).value;
  };
  // The redaction of the output could not find a secret in halves.
  const halves = (text: unknown) => [String(text).slice(0, 4), String(text).slice(4)];

  test("cannot hide it behind an escape of any of its characters", async () => {
    const key = "09AOPZ_aopz-1";
    for (let at = 0; at < key.length; at++) {
      const code = key.charCodeAt(at).toString(16);
      for (const digits of [code, code.toUpperCase()]) {
        const text = `{"a":"${key.slice(0, at)}\\u00${digits}${key.slice(at + 1)}"}`;
        expect(await read(text, ({ body }) => halves(body.a))(key), text).toEqual(
          halves("[redacted]"),
        );
      }
    }
  });

  test("nor in a number's exponent, nor in a header", async () => {
    const hidden = halves("[redacted]");
    expect(await read('{"a":1.2345678e7}', ({ body }) => halves(body.a))("12345678")).toEqual(
      hidden,
    );
    const echo = read("{}", ({ headers }) => halves(headers.echo), { echo: "secret-key" });
    expect(await echo("secret-key")).toEqual(hidden);
  });

  test.each([
    [
      "a fallback",
      '["SECRET-KEY"]',
      v.array(v.fallback(v.number(), (got): any => String(got?.value).toLowerCase())),
    ],
    ["a default", "[null]", v.array(v.nullish(v.string(), () => "secret-key"))],
    [
      "a record's key",
      '{"SECRET-KEY":1}',
      v.record(v.pipe(v.string(), v.toLowerCase()), v.number()),
    ],
  ])("nor in what %s makes of it", async (_, text, response) => {
    const made = read(text, ({ body }) => halves(body[0] ?? Object.keys(body)), {}, response);
    expect(await made("secret-key")).toEqual(halves("[redacted]"));
  });

  test("nor does a transform of a record's key get to cut it", async () => {
    const start = v.record(
      v.pipe(
        v.string(),
        v.transform((name) => name.slice(0, 8)),
      ),
      v.number(),
    );
    const keys = read('{"secret-key":1}', ({ body }) => Object.keys(body), {}, start);
    expect(await keys("secret-key")).toEqual(["[redacte"]);
  });

  test("is searched again once a mask has had it", async () => {
    const changed = read("{}", ({ body }, key) => Object.assign(body, { key }));
    expect(await changed("secret-key")).toEqual({ key: "[redacted]" });
  });
});

test("a part that many rows share is not read once for each", () => {
  const rows = Array(10_000).fill({ text: "a".repeat(1_000_000) });
  let read = 0;
  mapStrings(rows, (text) => ((read += text.length), text));
  expect(read).toBeLessThan(50_000_000);
});

test("an instance keeps its class and its methods, and a file stays a file", async () => {
  const file = new File(["a"], "a.txt");
  const mask = passing(
    "m",
    source((key) => ({ file, one: new Private(key), at: new Date(0) })),
    async (got) => [
      got.one instanceof Private,
      await got.one.load(),
      got.file === file,
      got.at.getTime(),
    ],
  );
  expect((await callMask(mask, {}, { env: { KEY: "secret-key" } })).value).toEqual([
    true,
    "[redacted]",
    true,
    0,
  ]);
});

const echoed = async (KEY: unknown, text: unknown) =>
  (
    await callMask(
      passing(
        "m",
        source(() => text),
      ),
      {},
      { env: { KEY } },
    )
  ).value;

test.each([
  [
    "https://hooks.example.com/notifications/a8Fk29xQ71mZ",
    "notifications a8Fk29xQ71mZ",
    "notifications [redacted]",
  ],
  [
    "https://example.com/IncomingWebhook/0f3c9a7e55b14d2a/send-message",
    "IncomingWebhook send-message 0f3c9a7e55b14d2a",
    "IncomingWebhook send-message [redacted]",
  ],
  [
    "https://example.com/subscriptions?key=k3y99",
    "subscriptions k3y99",
    "subscriptions [redacted]",
  ],
  ["https://example.com/notifications", "no notifications", "no notifications"],
  ["https://example.com/my-private-topic", "my-private-topic", "[redacted]"],
  [
    "postgres://app:p%40ss-w0rd@db/production_data",
    "p@ss-w0rd production_data",
    "[redacted] production_data",
  ],
  ["Bearer ntn_12345", "Bearer of ntn_12345", "Bearer of [redacted]"],
  [
    { project: "my-project", private_key: "abcdef123" },
    "my-project abcdef123",
    "my-project [redacted]",
  ],
  [
    "mongodb://app:pa55w0rd@db/app?authSource=admin&auth=true",
    "admin true pa55w0rd",
    "admin true [redacted]",
  ],
  [{ token_type: "Bearer", access_token: "abcdef123" }, "Bearer abcdef123", "Bearer [redacted]"],
  [
    "Endpoint=sb://bus/;KeyName=Root;SharedAccessKey=abcdef123=",
    "Root abcdef123=",
    "Root [redacted]",
  ],
  ["ann@example.com:abcdef123456", "ann@example.com abcdef123456", "ann@example.com [redacted]"],
  ["100200", [1100200], [1100200]],
  ["4711", "PIN 4711, order 147112", "PIN [redacted], order 147112"],
  ["83920174", [83920174, 7], ["[redacted]", 7]],
  ["secret-key", new URL("https://example.com/?k=secret-key"), "https://example.com/?k=[redacted]"],
])("of the secret %j, only the secret parts are redacted", async (key, text, expected) => {
  expect(await echoed(key, text)).toEqual(expected);
});

test("another mask's Basic credential is redacted", async () => {
  const api = http({
    name: "api",
    baseUrl: "http://127.0.0.1",
    labels: [],
    auth: basic("me", secret("KEY")),
  });
  const encoded = btoa("me:correct-horse-battery");
  const { call } = await served(
    [
      passing("owner", api.get("")),
      passing(
        "other",
        blind(() => encoded),
      ),
    ],
    { KEY: "correct-horse-battery" },
  );
  expect((await call("other")).data.value).toMatch(/^.{0,5}\[redacted\].{0,3}$/);
});

const keyed = {
  inputSchema: {
    type: "object",
    properties: { api_key: { type: "string" }, q: { type: "string" } },
  },
};
const filled = { arguments: { api_key: { system: "key" } } };

test.each([
  ["secret()", secret("KEY")],
  ["systemArg()", systemArg({ env: secret("KEY") })],
])("%s fills an argument of a pinned tool, and stays out of its answer", async (_, key) => {
  const sent: unknown[] = [];
  const server = pinned(
    (args) => (sent.push(args), { content: [block(`Used ${args.api_key}`)] }),
    keyed,
  );
  const KEY = "k".repeat(300);
  const mask = narrow(server.tool, filled, { system: { key } });
  const { call, tools } = await served([mask], { ...server.env, KEY: `${KEY}\n` });
  expect((await call("tool")).text).toBe("Used [redacted]");
  expect(sent).toEqual([{ api_key: KEY }]);
  expect(Object.keys(tools[0]!.inputSchema.properties!)).toEqual(["q"]);
  expect(mask.needs).toContainEqual(expect.objectContaining({ kind: "secret", name: "KEY" }));
  expect(() => narrow(mask, { arguments: { q: { system: "key" } } })).toThrow(
    'no system argument "key"',
  );
});

test("a secret in a spec is refused with the way to pass it", () => {
  const spec = { arguments: { api_key: { fixed: secret("KEY") } } };
  expect(() => narrow(pinned(() => ({}), keyed).tool, spec)).toThrow(
    "{ system: { key: secret(…) } }",
  );
});

test("the question for a person holds no secret, and spells out a BigInt", async () => {
  const pay = defineMask({
    ...about,
    name: "pay",
    input: v.object({ api_key: v.string(), cents: v.pipe(v.string(), v.transform(BigInt)) }),
    output: v.object({ key: v.string() }),
    confirm: "Pay?",
  }).run(({ input }) => ({ key: input.api_key }));
  const questions: string[] = [];
  const state = { needs: [], tracking, open: () => ({}) } as any;
  const approve = (question: string) => questions.push(question) > 0;
  const mask = narrow(pay, filled, { system: { key: secret("KEY") } });
  const output = await callMask(
    mask,
    { cents: "12" },
    { env: { KEY: "secret-key" }, state, approve },
  );
  expect(output).toEqual({ key: "[redacted]" });
  expect(questions[0]).toMatch(/"api_key": "\[redacted\]",\s+"cents": "12"/);
});

test.each([{ pick: ["id"] }, { sections: ["A"] }])(
  "%j lets no link through unless asked",
  async (spec) => {
    const link = { type: "resource_link", uri: "https://example.com/a?signature=abc", name: "a" };
    const server = pinned(() => ({ content: [block(spec.pick ? { id: 7 } : "# A"), link] }));
    const asked = narrow(server.tool, {
      ...spec,
      name: "asked",
      content: ["text", "resource_link"],
    });
    const { call } = await served([narrow(server.tool, spec), asked], server.env);
    expect((await call("tool")).content).toEqual([block(spec.pick ? { id: 7 } : "# A")]);
    expect((await call("asked")).content).toContainEqual(link);
  },
);

test("a link that only the upstream could open becomes text", async () => {
  const server = pinned(() => ({
    content: [{ type: "resource_link", uri: "demo://a", name: "a" }],
  }));
  const { call } = await served([narrow(server.tool)], server.env);
  expect((await call("tool")).content).toEqual([
    block("a (demo://a). This server cannot open that resource."),
  ]);
});

test.each(["privte", "Private"])("the label %s is refused unless a rule names it", (label) => {
  const masks = [
    passing(
      "m",
      source(() => 1, [label, "untrusted", "egress"]),
    ),
  ];
  expect(() => serve({ masks })).toThrow(`source has the label "${label}", which no rule names`);
  expect(() => serve({ masks, state: conversations() })).toThrow("which no rule names");
  const taint = { rules: [{ after: [label], forbid: "egress" }] };
  expect(serve({ masks, state: conversations(), taint }).toolmask.closable).toBe(true);
});

test.each(["nothing", "secret-key"])(
  "an instance that holds %s can be changed and compared",
  async (key) => {
    class Page {
      key = key;
      rows: any[] = [
        { id: 2, ssn: "1" },
        { id: 1, ssn: "2" },
      ];
      #size = 2;
      sameSize(other: Page) {
        return this.#size === other.#size;
      }
    }
    const mask = passing(
      "m",
      source(() => new Page()),
      (page) => {
        for (const row of page.rows) delete row.ssn;
        page.rows.sort((a: any, b: any) => a.id - b.id);
        return [page.rows, page.rows.indexOf(page.rows[1]), page.sameSize(page)];
      },
    );
    const { value } = await callMask(mask, {}, { env: { KEY: "secret-key" } });
    expect(value).toEqual([[{ id: 1 }, { id: 2 }], 1, true]);
  },
);

test("a value with no secret in it is the same value, however it is linked", async () => {
  const key = await crypto.subtle.generateKey({ name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const nodes: any[] = Array.from({ length: 40 }, () => ({}));
  for (const node of nodes) node.all = [...nodes];
  const given = { key, nodes, text: "secret-key" };
  const mask = passing(
    "m",
    source(() => given),
    (got) => [got.key === key, got.nodes[0].all[0] === got.nodes[0], got.text],
  );
  expect((await callMask(mask, {}, { env: { KEY: "secret-key" } })).value).toEqual([
    true,
    true,
    "[redacted]",
  ]);
});
