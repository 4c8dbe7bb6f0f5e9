import { callMask, defineMask, fn, narrow, serve, systemArg, table } from "toolmask";
import { curate, mcp } from "toolmask/mcp";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { toResult } from "../../shared/mask/budget.ts";
import { toTool } from "../../shared/mask/tool.ts";

const string = { type: "string" };
const object = (properties: object, required: string[] = []) => ({
  type: "object",
  properties,
  required,
});
const lock = {
  format: 1,
  tools: {
    "API-findItems": {
      description: "Find.",
      inputSchema: {
        ...object(
          {
            owner: string,
            query: string,
            state: { type: "string", enum: ["open", "closed", "all"], default: "all" },
            limit: { type: "integer", maximum: 100 },
            filter: { anyOf: [{ $ref: "#/$defs/filter" }, string] },
            files: { type: "array", items: object({ path: string, mode: string }, ["path"]) },
            sort: { $ref: "#/$defs/sort" },
          },
          ["owner"],
        ),
        $defs: {
          filter: object({
            tenant: string,
            and: { type: "array", items: { $ref: "#/$defs/filter" } },
          }),
          sort: object({ by: string }),
          unused: string,
        },
      },
    },
    me: { inputSchema: object({}) },
    either: {
      inputSchema: {
        type: "object",
        oneOf: [object({ id: string }, ["id"]), object({ url: string }, ["url"])],
      },
    },
  },
} as const;
const server = mcp({ name: "s", url: "http://127.0.0.1:9/mcp", lock, labels: ["private"] });
const system = { owner: systemArg({ header: "x-owner" }) };
/** The pinned tool, answering with the arguments that it gets. */
const find = {
  ...server.tools["API-findItems"],
  invoke: async (args: unknown) => ({
    content: [{ type: "text" as const, text: JSON.stringify(args) }],
  }),
};

const shown = (spec: object) => toTool(narrow(find, spec, { system })).inputSchema;
async function sent(spec: object, input: object) {
  const result = await callMask(narrow(find, spec, { system }), { owner: "o", ...input } as never, {
    headers: { "x-owner": "acme" },
  });
  return JSON.parse((result.content[0] as any).text);
}

describe("arguments", () => {
  test("are renamed, defaulted, fixed, filled and hidden", async () => {
    const spec = {
      only: [],
      arguments: {
        owner: { system: "owner" },
        query: { name: "words", description: "Words.", required: true },
        state: { enum: ["open", "closed"], default: "open" },
        limit: { fixed: 10 },
      },
    };
    expect(shown(spec)).toEqual({
      type: "object",
      properties: {
        words: { type: "string", description: "Words." },
        state: { type: "string", enum: ["open", "closed"], default: "open" },
      },
      required: ["words"],
      additionalProperties: false,
    });
    expect(await sent(spec, { owner: undefined, words: "a", state: null }).catch(String)).toContain(
      'unknown argument "owner"',
    );
    const mask = narrow(find, spec as never, { system });
    const call = (input: object) => callMask(mask, input as never, { system: { owner: "acme" } });
    expect(JSON.parse(((await call({ words: "a", state: null })).content[0] as any).text)).toEqual({
      owner: "acme",
      query: "a",
      state: "open",
      limit: 10,
    });
    for (const name of ["query", "limit", "sort"])
      await expect(call({ words: "a", [name]: 1 })).rejects.toThrow(`unknown argument "${name}"`);
    await expect(call({ state: "all" })).rejects.toThrow(
      /words: required \(string: Words.\)\n- state: must be one of \["open","closed"\]/,
    );
  });

  test("a nested value is fixed whether its parent is sent, left out or sent as text", async () => {
    const spec = { arguments: { "filter.tenant": { system: "owner" } } };
    expect((await sent(spec, {})).filter).toEqual({ tenant: "acme" });
    expect((await sent(spec, { filter: '{"and":[]}' })).filter).toEqual({
      and: [],
      tenant: "acme",
    });
    for (const filter of [{ tenant: "globex" }, '{"tenant":"globex"}']) {
      await expect(sent(spec, { filter })).rejects.toThrow('unknown argument "tenant"');
    }
  });

  test("members of list items are renamed, fixed and guarded", async () => {
    const spec = {
      arguments: {
        "files[].path": { name: "file", guard: { inside: "/work" } },
        "files.mode": { fixed: "r" },
      },
    };
    expect(await sent(spec, {})).toEqual({ owner: "o" });
    expect((await sent(spec, { files: [{ file: "/work/a" }] })).files).toEqual([
      { path: "/work/a", mode: "r" },
    ]);
    await expect(sent(spec, { files: [{ file: "/work/a" }, { file: "/etc/a" }] })).rejects.toThrow(
      'files.file must be a path inside "/work"',
    );
  });

  test("a range shrinks, and a prompt replaces the complaint", async () => {
    const spec = { arguments: { limit: { maximum: 20, prompt: "Ask for 20 at most." } } };
    expect((await sent(spec, { limit: "20" })).limit).toBe(20);
    await expect(sent(spec, { limit: 21 })).rejects.toThrow("- limit: Ask for 20 at most.");
  });

  test("unreachable definitions go, the others resolve, and the base is unchanged", () => {
    const before = JSON.stringify([lock, shown({})]);
    expect(Object.keys(shown({}).$defs!)).toEqual(["filter"]);
    expect(shown({ name: "other" }).properties!.sort).toEqual({
      type: "object",
      properties: { by: string },
    });
    expect(JSON.stringify(shown({ arguments: { filter: { hide: true } } }))).not.toMatch(
      /\$defs|\$ref/,
    );
    expect(JSON.stringify([lock, shown({})])).toBe(before);
  });

  test("a union at the root is served as an object, and still enforced", async () => {
    const mask = narrow(server.tools.either);
    expect(toTool(mask).inputSchema).toEqual({
      type: "object",
      properties: { id: string, url: string },
      additionalProperties: false,
    });
    await expect(callMask(mask, { id: "1", url: "u" })).rejects.toThrow("exactly one");
  });
});

test.each([
  [{ arguments: { qurey: {} } }, 'no argument "qurey"'],
  [{ arguments: { "filter.tenent": { hide: true } } }, 'no argument "filter.tenent"'],
  [{ only: ["owner", "nope"] }, 'no argument "nope"'],
  [{ arguments: { query: { hidden: true } } }, "arguments.query.hidden: no such option"],
  [{ arguments: { owner: { hide: true } } }, '"owner" is required'],
  [{ only: ["query"] }, '"owner" is required'],
  [{ arguments: { owner: { system: "tenant" } } }, 'no system argument "tenant"'],
  [{ arguments: { query: { name: "owner" } } }, 'two arguments are named "owner"'],
  [{ arguments: { limit: { fixed: "ten" } } }, "fixed value"],
  [{ arguments: { limit: { maximum: 101 } } }, "wider than"],
  [{ arguments: { limit: { maximum: 5, default: 6 } } }, "the default of"],
  [{ arguments: { state: { enum: ["merged"], default: "merged" } } }, '"merged" in the enum'],
  [{ arguments: { state: { enum: ["open"] } } }, "needs a new `default`"],
  [{ arguments: { query: { guard: {} } } }, "must hold a rule"],
  [{ examples: [{ query: "a" }] }, "owner: required"],
])("the spec %j fails at construction", (spec, message) => {
  expect(() => shown(spec)).toThrow(message);
});

describe("curate", () => {
  const names = (spec: object) => curate(server, spec, { system }).map(({ name }) => name);

  test("keeps a list, or all but a list, under portable names", () => {
    expect(names({ keep: ["me"] })).toEqual(["me"]);
    expect(names({ except: ["me"] })).toEqual(["api_find_items", "either"]);
  });

  test("a value fixed for all must reach each kept tool, unless that is exempted", () => {
    const owner = { system: "owner" };
    expect(() => names({ except: ["either"], arguments: { owner } })).toThrow(
      'me has no argument "owner"',
    );
    const [found] = curate(
      server,
      { arguments: { owner: { ...owner, except: ["me", "either"] } } },
      { system },
    );
    expect(toTool(found!).inputSchema.properties).not.toHaveProperty("owner");
  });

  test("a shared value inside a hidden argument does not bring that back", () => {
    const spec = {
      keep: ["API-findItems"],
      arguments: { "filter.tenant": { fixed: "a" } },
      all: { only: ["owner"] },
    };
    expect(() => names(spec)).toThrow('hides "filter"');
  });

  test("a tool's own guard is kept beside a shared one", async () => {
    const [mask] = curate(server, {
      keep: ["API-findItems"],
      arguments: { query: { guard: { without: "repo:" } } },
      tools: { "API-findItems": { arguments: { query: { guard: { pattern: ".{0,9}" } } } } },
    });
    await expect(callMask(mask!, { owner: "o", query: "REPO:x" })).rejects.toThrow(
      "not contain repo:",
    );
    await expect(callMask(mask!, { owner: "o", query: "far too long" })).rejects.toThrow(
      "must match",
    );
  });

  test.each([
    { keep: ["mee"] },
    { except: ["mee"] },
    { tools: { mee: {} } },
    { arguments: { mee: { hide: true } } },
    { mee: [] },
  ])("the misspelling in %j fails at construction", (spec) =>
    expect(() => names(spec)).toThrow("mee"),
  );
});

test("a stateful upstream needs the state slot", () => {
  const stateful = mcp({
    name: "s",
    url: "http://127.0.0.1:9",
    lock: { ...lock, sessions: true },
    labels: [],
  });
  expect(() => serve({ masks: [narrow(stateful.tools.me)] })).toThrow("state: conversations()");
});

describe("over a mask", () => {
  const write = fn({ name: "write", effect: "write", labels: ["egress"], run: () => {} });
  const base = defineMask({
    name: "base",
    version: "2.0.0",
    description: "Base.",
    input: v.object({
      who: v.string(),
      code: v.pipe(v.string(), v.regex(/^\d+$/, "Digits only.")),
    }),
    system,
    output: v.object({ rows: v.array(v.object({ who: v.string(), email: v.string() })) }),
    uses: { write },
    guards: [({ input }) => (input.who === "root" ? "Not root." : undefined)],
    render: ({ rows }) => table(rows),
  }).run(({ input }) => ({ rows: [{ who: input.who, email: "e", password: "p" }] }));
  const mask = narrow(base, {
    arguments: { who: { system: "owner" }, code: { name: "pin" } },
    pick: ["rows.who"],
  });
  const call = (owner: string, pin = "1") => callMask(mask, { pin }, { system: { owner } });

  test("it keeps the base's traits and prompts, and the base's guards see filled values", async () => {
    expect(mask).toMatchObject({ effect: "write", labels: ["egress"], version: "2.0.0" });
    await expect(call("root")).rejects.toThrow("Not root.");
    await expect(call("acme", "x")).rejects.toThrow("- pin: Digits only.");
  });

  test("it picks from the base's output, and cannot reach past it", async () => {
    expect(await call("acme")).toEqual({ rows: [{ who: "acme" }] });
    expect(toTool(mask).outputSchema!.properties!.rows).toEqual({
      type: "array",
      items: object({ who: string }, ["who"]),
    });
    expect(() => narrow(base, { pick: ["rows.password"] })).toThrow('no field "rows.password"');
  });

  test("without a pick it renders as the base does", () => {
    const result = toResult(narrow(base), { output: { rows: [{ who: "a" }] }, notes: [] });
    expect(result).toEqual({ content: [{ type: "text", text: "|who|\n|-|\n|a|" }] });
  });
});
