import { Validator } from "@cfworker/json-schema";
import { callMask, combine, defineMask, fail, fn } from "toolmask";
import * as v from "valibot";
import { expect, test } from "vitest";
import { toTool } from "../../shared/mask/tool.ts";

const base = { version: "1.0.0", description: "D." };
const Tree: v.GenericSchema = v.object({
  id: v.string(),
  under: v.optional(v.array(v.lazy(() => Tree))),
});
const search = (name: string, ids: string[]) =>
  defineMask({
    ...base,
    name,
    input: v.object({
      q: v.pipe(v.string(), v.description("Words")),
      limit: v.optional(v.number(), 9),
    }),
    output: v.object({ hits: v.array(Tree), found: v.boolean() }),
    uses: { read: fn({ name, effect: "read", labels: [name], run: () => {} }) },
  }).run(({ input }) => {
    if (input.q.includes(name)) fail(`${name} is down.`);
    return {
      hits: input.q === "none" ? [] : ids.slice(0, input.limit).map((id) => ({ id })),
      found: input.q !== "none",
    };
  });
const echo = { ...base, input: v.object({ id: v.string() }), output: v.object({ id: v.string() }) };
const masks = {
  wiki: search("wiki", ["w1", "w2", "w3"]),
  mail: search("mail", ["m1"]),
  open: defineMask({ ...echo, name: "open", scopes: ["docs"] }).run(({ input }) => input),
  pay: defineMask({ ...echo, name: "pay", confirm: "Pay?" }).run(({ input }) => input),
};
const q = { q: { from: "input.query" } };
const make = (steps: object[], more = {}) =>
  combine({ name: "all", description: "D.", steps, ...more } as never, masks);

const everywhere = make(
  ["wiki", "mail"].map((name) => ({
    name,
    mask: name,
    arguments: { ...q, limit: { from: "input.limit" } },
    optional: true,
    merge: "hits",
  })),
  { parallel: true, input: { limit: { default: 2 } } },
);

test("parallel searches are merged in turn, under true schemas and their masks' labels", async () => {
  const output = await callMask(everywhere, { query: "x" });
  expect((output.results as any[]).map(({ source, item }) => `${source} ${item.id}`)).toEqual([
    "wiki w1",
    "mail m1",
    "wiki w2",
  ]);
  const { inputSchema, outputSchema } = toTool(everywhere);
  expect(inputSchema).toEqual({
    type: "object",
    properties: {
      query: { type: "string", description: "Words" },
      limit: { type: "number", default: 2 },
    },
    required: ["query"],
    additionalProperties: false,
  });
  const validator = new Validator(outputSchema as never, "2020-12");
  expect(validator.validate(output).valid).toBe(true);
  expect(
    validator.validate({ results: [{ source: "wiki", item: { id: "a", under: [{ id: 1 }] } }] })
      .valid,
  ).toBe(false);
  expect(everywhere.labels).toEqual(["wiki", "mail"]);
});

test("one failing source does not lose the rest, and all failing is an error", async () => {
  expect(await callMask(everywhere, { query: "wiki" })).toEqual({
    results: [{ source: "mail", item: { id: "m1" } }],
    note: "wiki failed: wiki is down.",
  });
  await expect(callMask(everywhere, { query: "wiki mail" })).rejects.toThrow("is down");
});

test("in order, a step reads an earlier one and is skipped on a test", async () => {
  const first = make([
    { name: "find", mask: "wiki", arguments: { ...q, limit: { value: 1 } }, hide: true },
    {
      name: "page",
      mask: "open",
      arguments: { id: { from: "find.hits.0.id" } },
      skipIf: { from: "find.found", equals: false },
    },
  ]);
  expect(await callMask(first, { query: "x" })).toEqual({ page: { id: "w1" } });
  expect(await callMask(first, { query: "none" })).toEqual({});
  await expect(callMask(first, { query: "wiki" })).rejects.toThrow("wiki is down.");
  expect(first.scopes).toEqual(["docs"]);
});

const find = { name: "a", mask: "wiki", arguments: q };
const reads = (from: string) => ({ name: "b", mask: "open", arguments: { id: { from } } });

test.each([
  [[{ ...find, mask: "nope" }], {}, 'no mask "nope"'],
  [[{ ...find, arguments: {} }], {}, '"q" is required'],
  [[{ ...find, arguments: { ...q, z: { value: 1 } } }], {}, 'no argument "z"'],
  [[{ ...find, merge: "found" }], {}, "no list"],
  [[find, find], {}, "two steps"],
  [[find, reads("a.hits.0.secret")], {}, '"a.hits.0.secret" is no'],
  [[reads("a.hits.0.id"), find], {}, "earlier step"],
  [[find, reads("a.hits.0.id")], { parallel: true }, "parallel steps"],
  [[{ ...reads("input.id"), mask: "pay" }], { confirm: "Fine?" }, "needs approval"],
  [[find], { input: { other: {} } }, "needs a `type`"],
  [[find], { loop: true }, "loop: no such option"],
])("a bad spec fails at construction: %#", (steps, more, message) => {
  expect(() => make(steps, more)).toThrow(message);
});

test("a step does not run without an argument that a failed step should have given", async () => {
  const steps = [
    { name: "wiki", mask: "wiki", arguments: q, optional: true },
    { name: "mail", mask: "mail", arguments: { ...q, limit: { from: "wiki.hits.0.id" } } },
  ];
  await expect(callMask(make(steps), { query: "wiki" })).rejects.toThrow("wiki is down.");
});

test("a fixed value that the mask would refuse fails at construction", () => {
  const step = { name: "wiki", mask: "wiki", arguments: { ...q, limit: { value: "many" } } };
  expect(() => make([step])).toThrow("wiki would refuse the value of limit");
});

const lookup = defineMask({
  ...base,
  name: "lookup",
  input: v.object({
    filter: v.object({ ids: v.array(v.string()), state: v.picklist(["open", "closed"]) }),
    "page.size": v.optional(v.number()),
  }),
  output: v.object({ sent: v.string() }),
}).run(({ input }) => ({ sent: JSON.stringify(input) }));
const repeats = { lookup, wiki: search("wiki", ["a", "b", "a"]), mail: search("mail", ["c", "b"]) };
const shape = (steps: object[], more = {}) =>
  combine({ name: "all", description: "D.", steps, ...more } as never, repeats);
const wired = {
  "filter.ids": { from: "a.hits.id", unique: true },
  "filter.state": { from: "input.state" },
};
const looks = (more: object) => ({ name: "b", mask: "lookup", arguments: { ...wired, ...more } });

test("a nested argument takes a field from each item of a list, without duplicates", async () => {
  const steps = [{ ...find, hide: true }, looks({ "page.size": { value: 5 } })];
  const mask = shape(steps);
  expect(toTool(mask).inputSchema).toMatchObject({
    properties: { state: { enum: ["open", "closed"] } },
    required: ["query", "state"],
  });
  expect(await callMask(mask, { query: "x", state: "open" })).toEqual({
    b: { sent: '{"filter":{"ids":["a","b"],"state":"open"},"page.size":5}' },
  });
  const none = { query: "none", state: "open" };
  await expect(callMask(mask, none)).rejects.toThrow("a found too few items");
  const skipIf = { from: "a.hits.id", equals: [] };
  expect(await callMask(shape([steps[0]!, { ...steps[1], skipIf }]), none)).toEqual({});
});

test.each([
  ["hits", "id", [{ id: "a" }, { id: "c" }, { id: "b" }]],
  ["hits.id", true, ["a", "c", "b"]],
])("merging %s removes duplicates", async (merge, unique, items) => {
  const mask = shape(
    ["wiki", "mail"].map((name) => ({ name, mask: name, arguments: q, merge })),
    { unique },
  );
  const output = await callMask(mask, { query: "x" });
  expect((output.results as any[]).map(({ item }) => item)).toEqual(items);
  expect(new Validator(toTool(mask).outputSchema as never, "2020-12").validate(output).valid).toBe(
    true,
  );
});

test.each([
  [[find, looks({ "filter.stat": { value: 1 } })], {}, 'no argument "filter.stat"'],
  [[find, looks({ "filter.state": { value: "all" } })], {}, "refuse the value of filter.state"],
  [[find, looks({ "filter.state": { from: "a.hits.id" } })], {}, '"filter.state" takes no list'],
  [[find, looks({ filter: { from: "input.filter" } })], {}, "wired twice"],
  [
    [{ ...looks({}), arguments: { "filter.ids": { value: [] } } }],
    {},
    '"filter.state" is required',
  ],
  [[{ ...find, merge: "hits" }], { unique: "url" }, 'no field "url"'],
  [[find], { unique: true }, "needs a step with `merge`"],
])("bad wiring fails at construction: %#", (steps, more, message) => {
  expect(() => shape(steps, more)).toThrow(message);
});
