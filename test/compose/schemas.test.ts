import { callMask, defineMask, guard, narrow } from "toolmask";
import { curate, mcp } from "toolmask/mcp";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { pickSections } from "../../shared/compose/narrow/sections.ts";
import { toTool } from "../../shared/mask/tool.ts";
import { compact } from "../../shared/schema/compact.ts";
import { cutData } from "../../shared/schema/cut-data.ts";
import { branches, memberBranches } from "../../shared/schema/walk.ts";

const string = { type: "string" };
const object = (properties: object, more: object = {}) => ({ type: "object", properties, ...more });
const closed = (properties: object) => object(properties, { additionalProperties: false });
const text = (value: unknown) => ({ type: "text" as const, text: JSON.stringify(value) });

/** A pinned tool that gives `result`, or else the arguments that it gets. */
function tool(definition: object, result?: object) {
  const lock = { format: 1, tools: { t: { inputSchema: object({}), ...definition } } } as const;
  const { t } = mcp({ name: "s", url: "http://127.0.0.1:9", lock, labels: [] }).tools;
  return { ...t, invoke: async (args: unknown) => (result ?? { content: [text(args)] }) as never };
}
async function sent(properties: object, specs: object, input: object) {
  const mask = narrow(tool({ inputSchema: object(properties) }), { arguments: specs as never });
  return JSON.parse(((await callMask(mask, input as never)).content[0] as any).text);
}
const giving = (outputSchema: object, data: object, spec: object = {}) =>
  narrow(tool({ outputSchema }, { content: [text(data)], structuredContent: data }), spec);
const echo = (input: any) =>
  defineMask({ name: "e", version: "1.0.0", description: "E.", input, output: input }).run(
    ({ input }) => input as never,
  );

describe("results", () => {
  test.each([{}, { pick: ["rows"] }])("a new field of a closed object goes: %j", async (spec) => {
    const schema = closed({ rows: { type: "array", items: closed({ id: string }) } });
    const mask = giving(schema, { rows: [{ id: "1", added: 1 }], added: 2 }, spec);
    const data = { rows: [{ id: "1" }] };
    expect(await callMask(mask, {})).toEqual({ content: [text(data)], structuredContent: data });
  });

  test("a format is neither checked nor promised", async () => {
    const data = { at: "2025-01-01T10:00:00" };
    const mask = giving(object({ at: { ...string, format: "date-time" } }), data);
    expect((await callMask(mask, {})).structuredContent).toEqual(data);
    expect(toTool(mask).outputSchema!.properties!.at).toEqual(string);
  });

  test("OpenAPI's nullable admits null", async () => {
    const mask = giving(object({ a: { ...string, nullable: true } }), { a: null });
    expect((await callMask(mask, {})).structuredContent).toEqual({ a: null });
  });

  test("a list sent as a block for each item loses none", async () => {
    const base = tool({}, { content: [text({ id: 1, x: 0 }), text({ id: 2, x: 0 })] });
    const { content } = await callMask(narrow(base, { pick: ["[].id"] }), {});
    expect(content).toEqual([text([{ id: 1 }, { id: 2 }])]);
  });

  test("a pick that the output schema does not know names the way out", () => {
    expect(() => giving({ type: "object" }, {}, { pick: ["id"] })).toThrow('from: "text"');
  });

  test("inline code at the start of a line does not hide the next heading", () => {
    expect(pickSections("# A\n```x``` y\n# B\nsecret", ["A"])).toBe("# A\n```x``` y");
  });

  test("the budget never cuts a URL", () => {
    const url = `https://example.com/?signature=${"a".repeat(700)}`;
    expect(cutData({ url, body: "b".repeat(2000) }, {}, 1000).value.url).toBe(url);
  });
});

describe("arguments", () => {
  const state = { enum: ["open", "all"], default: "all" };
  const filter = object({ state, tag: string });

  test("leaving the parent out does not escape a nested default or `required`", async () => {
    const narrower = { "filter.state": { enum: ["open"], default: "open" } };
    expect(await sent({ filter }, narrower, {})).toEqual({ filter: { state: "open" } });
    const required = { "filter.tag": { required: true } };
    await expect(sent({ filter }, required, {})).rejects.toThrow("filter: required");
  });

  test("a nested default does not make up an object that needs more", async () => {
    const needy = { filter: { ...filter, required: ["tag"] } };
    expect(await sent(needy, { "filter.state": { default: "open" } }, {})).toEqual({});
  });

  test("an edited object stays nullable, unless a member must be sent", async () => {
    const nullable = { filter: { anyOf: [filter, { type: "null" }] } };
    const input = { filter: null };
    expect(await sent(nullable, { "filter.tag": { hide: true } }, input)).toEqual(input);
    expect(await sent(nullable, { "filter.tag": { fixed: "a" } }, input)).toEqual({
      filter: { tag: "a" },
    });
  });

  test("an enum narrows a union of constants", async () => {
    const kind = { oneOf: [{ const: "a" }, { const: "b" }, { const: "c" }] };
    const specs = { kind: { enum: ["a", "b"] } };
    expect(await sent({ kind }, specs, { kind: "b" })).toEqual({ kind: "b" });
    await expect(sent({ kind }, specs, { kind: "c" })).rejects.toThrow("kind: must be");
  });

  test.each([
    [v.pipe(v.string(), v.isoDateTime()), "2025-01-01T10:00"],
    [v.intersect([v.object({ a: v.string() }), v.object({ b: v.string() })]), { a: "", b: "" }],
  ])("a narrowed mask takes what its base takes: %#", async (schema, value) => {
    expect(await callMask(narrow(echo(v.object({ value: schema }))), { value })).toEqual({ value });
  });
});

describe("limits", () => {
  test("a fixed member is sent where the base takes one object or a list", async () => {
    const one = object({ tenant: string });
    const properties = { filter: { anyOf: [one, { type: "array", items: one }] } };
    const specs = { "filter.tenant": { fixed: "a" } };
    expect(await sent(properties, specs, {})).toEqual({ filter: { tenant: "a" } });
    expect(await sent(properties, specs, { filter: [{}] })).toEqual({ filter: [{ tenant: "a" }] });
  });

  test("the base's default is found behind a reference, and null is none", async () => {
    const state = { $ref: "#/$defs/state" };
    const $defs = { state: { enum: ["open", "all"], default: "all" } };
    const base = tool({ inputSchema: object({ a: state, b: state }, { $defs }) });
    expect(() => narrow(base, { arguments: { a: { enum: ["open"] } } })).toThrow("new `default`");
    const n = { type: "integer", default: null };
    expect(await sent({ n }, { n: { maximum: 5 } }, {})).toEqual({});
  });

  test("a new name cannot be that of a member of another form", async () => {
    const f = { anyOf: [object({ a: string }), object({ b: string })] };
    await expect(sent({ f }, { "f.a": { name: "b" } }, {})).rejects.toThrow("two arguments");
  });

  test("a shared limit does not widen a tool's own", () => {
    const { server } = tool({ inputSchema: object({ n: { type: "number" }, s: string }) });
    const [mask] = curate(server, {
      arguments: { n: { maximum: 100 }, s: { enum: ["a", "b"] } },
      tools: { t: { arguments: { n: { maximum: 5 }, s: { enum: ["a"] } } } },
    });
    expect(mask!.input.json.properties).toMatchObject({ n: { maximum: 5 }, s: { enum: ["a"] } });
  });

  test("a guard that cannot mean what it says fails at construction", () => {
    expect(() => guard("p", { origins: ["https://example.com/team"] })).toThrow("with no path");
    expect(() => guard("p", { inside: "../docs" })).toThrow("must be a folder");
  });

  test("a deep tree and a long list of wrong values get an answer", async () => {
    const kids = { type: "array", items: { $ref: "#/properties/tree" } };
    const tree = { anyOf: ["and", "or"].map((op) => object({ op: { const: op }, kids })) };
    const nest = (op: string) =>
      Array.from({ length: 28 }).reduce((kid) => ({ op: "or", kids: [kid] }), { op });
    expect(await sent({ tree }, {}, { tree: nest("or") })).toEqual({ tree: nest("or") });
    await expect(sent({ tree }, {}, { tree: nest("xor") })).rejects.toThrow("op: must be");
    const list = { type: "array", items: string };
    await expect(sent({ list }, {}, { list: Array(90_000).fill(true) })).rejects.toThrow(
      "list[0]: must be string",
    );
  });
});

describe("schemas", () => {
  test.each([
    [
      { items: [string], additionalItems: false },
      { prefixItems: [string], items: false },
    ],
    [{ type: "object", required: true }, { type: "object" }],
    [{ minimum: 0, exclusiveMinimum: true }, { exclusiveMinimum: 0 }],
    [{ items: { $ref: "#/$defs/any" }, $defs: { any: true } }, { items: {} }],
  ])("%j is served as 2020-12", (given, served) => {
    expect(compact(given as never)).toEqual(served);
  });

  test("a member that two parts of an intersection declare has both", () => {
    const schema = { allOf: [object({ a: string }), object({ a: { minLength: 1 } })] } as never;
    expect(branches(schema, schema)[0]!.properties).toEqual({ a: { ...string, minLength: 1 } });
  });

  test("the forms of a recursive union do not multiply with depth", () => {
    const next = { $ref: "#" };
    const root = { anyOf: [object({ next }), object({ next, b: string })] } as never;
    let forms = branches(root, root);
    for (let depth = 0; depth < 12; depth++) forms = memberBranches(forms, "next", root);
    expect(forms.length).toBeLessThanOrEqual(4);
  });
});
