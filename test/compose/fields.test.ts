import * as fc from "fast-check";
import {
  callMask,
  combine,
  defaultFields,
  defineMask,
  narrow,
  open,
  paging,
  table,
} from "toolmask";
import * as v from "valibot";
import { expect, test } from "vitest";
import { toResult } from "../../shared/mask/budget.ts";
import { toTool } from "../../shared/mask/tool.ts";
import { jsonShape } from "../../shared/schema/json-shape.ts";
import { block, pinned, served } from "../support/in-process.ts";

const Issue = v.object({
  number: v.number(),
  body: v.string(),
  user: v.nullable(v.object({ login: v.string(), email: v.string() })),
  labels: v.array(v.object({ name: v.string(), color: v.string() })),
});
const issues = [
  {
    number: 1,
    body: "One",
    user: { login: "ann", email: "a@x" },
    labels: [{ name: "bug", color: "red" }],
    token: "TRIMMED",
  },
  { number: 2, body: "Two", user: null, labels: [] },
];
const common = {
  name: "list",
  version: "1.0.0",
  description: "Issues.",
  input: v.strictObject({}),
  output: v.object({ repo: v.string(), issues: v.array(Issue) }),
};
const run = () => ({ repo: "shop", issues });
const plain = defineMask(common).run(run);
const list = defineMask({
  ...common,
  show: defaultFields("issues.number", "issues.user.login"),
}).run(run);
const brief = [
  { number: 1, user: { login: "ann" } },
  { number: 2, user: null },
];
const offered = (tool: any) => tool.inputSchema.properties.fields?.description;

/** What the model gets of a value, when it asks for `fields`. */
async function sentOf(output: any, value: object, show: string, fields: string[] = []) {
  const mask = defineMask({ ...common, output, show: defaultFields(show) }).run(() => value);
  return (await (await served([mask])).call("list", { fields })).data;
}

test("a field of any form of a union can be sent", async () => {
  const forms = ["text", "name"].map((key) => v.object({ data: v.object({ [key]: v.string() }) }));
  const output = v.object({ at: v.number(), events: v.array(v.union(forms)) });
  const value = { at: 1, events: [{ data: { text: "a" } }, { data: { name: "b" } }] };
  expect(await sentOf(output, value, "events")).toEqual({ events: value.events });
  expect(await sentOf(output, value, "at", ["text", "name"])).toEqual(value);
});

test("an open object that is named is sent whole", async () => {
  const output = v.object({ at: v.number(), extra: open(v.looseObject({ id: v.string() })) });
  const value = { at: 1, extra: { id: "1", color: "red" } };
  expect(await sentOf(output, value, "extra")).toEqual({ extra: value.extra });
  expect(await sentOf(output, value, "at", ["extra"])).toEqual(value);
});

test("a cursor with an ordinary name is sent when the list goes on", async () => {
  const output = v.object({
    data: v.array(v.number()),
    has_more: v.boolean(),
    last_id: v.string(),
  });
  const value = { data: [1], has_more: true, last_id: "x9" };
  expect(await sentOf(output, value, "data")).toEqual(value);
});

test("the model gets the default fields, and those that it names", async () => {
  const { call, tools } = await served([list]);
  expect(offered(tools[0])).toBe(
    "More fields to send, as dotted paths: repo, issues (body, user (email), labels (name, color))",
  );
  expect((await call("list")).text).toBe(JSON.stringify({ issues: brief }));
  expect((await call("list", { fields: ["repo", "issues[].labels.name", "body"] })).data).toEqual({
    repo: "shop",
    issues: [
      { ...brief[0], body: "One", labels: [{ name: "bug" }] },
      { ...brief[1], body: "Two", labels: [] },
    ],
  });
  expect((await call("list", { fields: ["issues"] })).text).not.toContain("TRIMMED");
  expect((await call("list", { fields: ["issues.lables"] })).text).toContain(
    'fields: there is no field "issues.lables". Nearest: issues.labels,',
  );
  for (const fields of [["token"], [""], [7], {}])
    expect((await call("list", { fields })).isError).toBe(true);
});

test("code and outer masks get whole values", async () => {
  const whole = await callMask(plain, {});
  expect(await callMask(list, {})).toEqual(whole);
  const both = combine(
    { name: "both", description: "D.", steps: [{ name: "a", mask: "list" }] },
    { list },
  );
  expect((await (await served([both])).call("both")).data).toEqual({ a: whole });
});

test("render gets what is sent, and a page keeps its cursor and fits the budget", async () => {
  const pages = paging({ position: v.number() });
  const rows = Array.from({ length: 30 }, (_, id) => ({ id, text: "x".repeat(200) }));
  const paged = defineMask({
    ...common,
    input: v.object({ fields: v.optional(v.string()), ...pages.input }),
    output: v.object({
      items: v.array(v.object({ id: v.number(), text: v.string() })),
      ...pages.output,
    }),
    show: defaultFields("items.id"),
    render: ({ items, next_cursor }) => `${table(items)}\n${next_cursor}`,
    budget: 1500,
  }).run(({ input }) => pages.page(rows.slice(input.cursor), input.limit, ({ id }) => id + 1));
  const { call } = await served([paged, narrow(paged, { name: "again" })]);
  for (const name of ["list", "again"]) {
    expect((await call(name, { limit: 1 })).text).toBe("|id|\n|-|\n|0|\nMQ");
    const lines = (await call(name, { more_fields: ["text"] })).text.split("\n");
    expect(lines[0]).toBe("|id|text|");
    const next = await call(name, { limit: 1, cursor: lines.at(-1) });
    expect(next.text).toContain(`|${lines.length - 3}|`);
    expect(lines.length).toBeLessThan(10);
  }
});

test("a narrowed mask keeps its base's defaults within its pick, unless it has its own", async () => {
  const { call, tools } = await served([
    narrow(list, {
      name: "a",
      pick: ["issues.number", "issues.body"],
      rename: { "issues.body": "issues.text" },
    }),
    narrow(list, { name: "b", show: ["repo"] }),
    narrow(list, { name: "c", pick: ["repo"] }),
  ]);
  expect(tools.map(offered)).toEqual([
    expect.stringMatching(/: issues \(text\)$/),
    expect.stringContaining("issues (number, body"),
    undefined,
  ]);
  expect((await call("a")).data.issues[0]).toEqual({ number: 1 });
  expect((await call("a", { fields: ["text"] })).data.issues[0]).toEqual({
    number: 1,
    text: "One",
  });
  expect((await call("a", { fields: ["repo"] })).isError).toBe(true);
  expect((await call("b", { fields: ["body"] })).data).toEqual({
    repo: "shop",
    issues: [{ body: "One" }, { body: "Two" }],
  });
  expect((await call("c")).data).toEqual({ repo: "shop" });
});

test.each([true, false])("over a third-party tool, with an output schema: %s", async (declares) => {
  const { tool, env } = pinned(
    () => ({ content: [block(run())], ...(declares && { structuredContent: run() }) }),
    declares ? { outputSchema: plain.output.json } : {},
  );
  const first = narrow(tool, {
    name: "first",
    pick: ["issues.number", "issues.body", "issues.user.login"],
    rename: { "issues.user.login": "issues.author" },
    show: ["issues.number"],
  });
  const { call } = await served(
    [first, narrow(first, { name: "second", constants: { from: "git" } })],
    env,
  );
  expect((await call("first")).text).toBe('{"issues":[{"number":1},{"number":2}]}');
  const { text, data } = await call("second", { fields: ["author"] });
  expect(text).toBe('{"issues":[{"number":1,"author":"ann"},{"number":2}],"from":"git"}');
  expect(data).toEqual(declares ? JSON.parse(text) : undefined);
  expect((await call("first", { fields: ["email"] })).isError).toBe(true);
});

test("a total is sent unasked when it alone shows that the list goes on", async () => {
  const { tool, env } = pinned(
    ({ total }) => ({ content: [block({ total_count: total, took: 5, items: [{ id: 1 }] })] }),
    { inputSchema: { type: "object", properties: { total: { type: "number" } } } },
  );
  const mask = narrow(tool, { pick: ["total_count", "took", "items.id"], show: ["items"] });
  const { call } = await served([mask], env);
  expect((await call("tool", { total: 1 })).text).toBe('{"items":[{"id":1}]}');
  expect((await call("tool", { total: 9 })).text).toBe('{"total_count":9,"items":[{"id":1}]}');
});

test("a rename that hides the sign that a list goes on says so", async () => {
  const { tool, env } = pinned(() => ({
    content: [block({ total_count: 9, items: [{ id: 1 }] })],
  }));
  const rename = { total_count: "matches" };
  const mask = narrow(tool, { pick: ["total_count", "items.id"], rename, show: ["items"] } as any);
  expect((await (await served([mask], env)).call("tool")).text).toContain("is not complete");
});

test("a rename keeps the members that an open object does not declare", async () => {
  const output = v.object({ meta: open(v.looseObject({ a: v.number() })) });
  const base = defineMask({ ...common, output }).run(() => ({ meta: { a: 1, other: 2 } }));
  const renamed = narrow(base, { rename: { "meta.a": "meta.b" } });
  expect(await callMask(renamed, {})).toEqual({ meta: { b: 1, other: 2 } });
});

test("a step gets the objects around its nested arguments that it needs, and no others", async () => {
  const input = v.object({
    filter: v.object({ q: v.optional(v.string()) }),
    range: v.optional(v.object({ from: v.number() })),
    page: v.optional(v.object({ at: v.number(), size: v.number() })),
  });
  const echo = defineMask({ ...common, input, output: input }).run((given) => given.input);
  const wires = {
    "filter.q": { from: "input.q" },
    "range.from": { from: "input.from" },
    "page.at": { from: "input.at" },
    "page.size": { value: 5 },
  };
  const both = combine(
    { name: "both", description: "D.", steps: [{ name: "a", mask: "echo", arguments: wires }] },
    { echo },
  );
  expect(both.input.json.required).toEqual(["at"]);
  expect(await callMask(both, { at: 1 })).toEqual({ a: { filter: {}, page: { at: 1, size: 5 } } });
});

test("a spec renames and flattens fields and adds constants, and the schema follows", async () => {
  const flat = narrow(plain, {
    pick: ["issues.number", "issues.user.login", "issues.labels.name"],
    rename: {
      issues: "tickets",
      "issues.user.login": "issues.author",
      "issues.labels.name": "issues.labels",
    },
    constants: { "issues.kind": "issue" },
  });
  const { call, tools } = await served([flat]);
  expect((await call("list")).data).toEqual({
    tickets: [
      { number: 1, author: "ann", labels: ["bug"], kind: "issue" },
      { number: 2, labels: [], kind: "issue" },
    ],
  });
  expect((tools[0]!.outputSchema!.properties as any).tickets.items).toEqual({
    type: "object",
    properties: {
      number: { type: "number" },
      author: { type: "string" },
      labels: { type: "array", items: { type: "string" } },
      kind: { const: "issue" },
    },
    required: ["number", "labels", "kind"],
  });
});

test.each<[any, any, string]>([
  [plain, { show: ["issues.bodi"] }, 'no field "issues.bodi". Nearest: issues.body'],
  [plain, { pick: ["repo"], show: ["issues"] }, 'no field "issues"'],
  [plain, { pick: ["repo"], rename: { issues: "all" } }, "must be in `pick`"],
  [plain, { rename: { issues: "repo" } }, 'two fields are named "repo"'],
  [plain, { rename: { repo: "issues.repo" } }, '"issues" is not an object that holds it'],
  [plain, { constants: { "repo.kind": 1 } }, '"repo" is no object'],
  [list, { arguments: { fields: { hide: true } } }, "follows from `pick` and `show`"],
  [pinned(() => ({})).tool, { show: ["a"] }, "need `pick`"],
  [
    pinned(() => ({})).tool,
    { pick: ["next_cursor"], rename: { next_cursor: "n" } },
    "where a list goes on",
  ],
])("a spec that cannot work is refused: %#", (base, spec, message) => {
  expect(() => narrow(base, spec)).toThrow(message);
});

test("every answer fits the listed schema, in unions and recursive outputs too", async () => {
  const Node: v.GenericSchema = v.object({ id: v.number(), kids: v.array(v.lazy(() => Node)) });
  const Who = v.union([
    v.string(),
    v.object({ a: v.string(), b: v.number() }),
    v.object({ c: v.array(Issue) }),
  ]);
  const odd = defineMask({
    ...common,
    output: v.object({ tree: Node, who: v.array(Who), one: Who }),
  }).run(() => ({
    tree: { id: 1, kids: [{ id: 2, kids: [] }] },
    who: ["x", { a: "a", b: 1 }, { c: issues }],
    one: { c: issues },
  }));
  const path = fc.constantFrom(
    ..."tree tree.id tree.kids who who.a who.b who.c.user.login who.c.labels.name one.a one.c one.c.body".split(
      " ",
    ),
  );
  const target = fc.constantFrom("x", "y", "who.x", "who.c.x", "one.x", "tree.x");
  const paths = fc.array(path, { minLength: 1, maxLength: 3 });
  const spec = fc.record(
    {
      pick: paths,
      show: paths,
      rename: fc.dictionary(path, target, { maxKeys: 2 }),
      constants: fc.dictionary(target, fc.constant(1), { maxKeys: 1 }),
    },
    { requiredKeys: [] },
  );
  let built = 0;
  await fc.assert(
    fc.asyncProperty(spec, paths, async (one, fields) => {
      let mask;
      try {
        mask = narrow(odd, one);
      } catch (error) {
        expect(String(error)).toMatch(/narrow\(list\)|Mask list/);
        return;
      }
      built++;
      const output = await callMask(mask, {});
      const shape = jsonShape(toTool(mask).outputSchema!);
      for (const data of [output, toResult(mask, { output, notes: [], fields }).structuredContent])
        expect(shape.check(data).problems).toBeUndefined();
    }),
    { seed: 3, numRuns: 1000 },
  );
  expect(built).toBeGreaterThan(200);
});
