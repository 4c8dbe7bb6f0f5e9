import * as fc from "fast-check";
import { combine, defineMask, fail, fn, narrow, open, paging, table } from "toolmask";
import * as v from "valibot";
import { expect, test } from "vitest";
import { block, pinned, served } from "../support/in-process.ts";

const about = { version: "1.0.0", description: "For tests.", input: v.object({}) };
const Row = v.object({ id: v.number(), text: v.string() });
const pages = paging({ position: v.number() });
const rowsOf = (sizes: number[]) =>
  sizes.map((size, at) => ({ id: at + 1, text: "x".repeat(size) }));

function pagedMask(all: { id: number; text: string }[], options: object = {}) {
  return defineMask({
    ...about,
    name: "list",
    input: v.object(pages.input),
    output: v.object({ rows: v.array(Row), ...pages.output }),
    ...options,
  }).run(({ input: { cursor = 0, limit } }) => {
    const { items, ...rest } = pages.page(
      all.slice(cursor, cursor + limit + 1),
      limit,
      (last) => last.id,
    );
    return { rows: items.map((row) => ({ ...row })), ...rest };
  });
}
const render = ({ rows, next_cursor = "" }: any) => `${table(rows)}\nnext_cursor: ${next_cursor}`;

const WAYS: Record<string, (rows: any[], budget: number) => [mask: unknown, options?: object]> = {
  own: (rows, budget) => [pagedMask(rows, { budget })],
  worker: (rows, budget) => [pagedMask(rows), { budget }],
  narrowed: (rows, budget) => [narrow(pagedMask(rows), { budget })],
  twice: (rows, budget) => [
    narrow(narrow(pagedMask(rows), { arguments: { limit: { maximum: 100 } } }), { budget }),
  ],
  picked: (rows, budget) => [narrow(pagedMask(rows), { budget, pick: ["rows", "next_cursor"] })],
  rendered: (rows, budget) => [pagedMask(rows, { budget, render })],
};

test("under any budget, the cursors give every row exactly once, and every cut is stated", async () => {
  const sizes = fc.array(
    fc.oneof({ weight: 9, arbitrary: fc.nat(150) }, fc.integer({ min: 200, max: 9000 })),
    { maxLength: 60, size: "max" },
  );
  const plans = [
    sizes,
    fc.integer({ min: 500, max: 6000 }),
    fc.integer({ min: 1, max: 100 }),
    fc.constantFrom(...Object.keys(WAYS)),
  ] as const;
  await fc.assert(
    fc.asyncProperty(...plans, async (lengths, budget, limit, way) => {
      const all = rowsOf(lengths);
      const [mask, options] = WAYS[way]!(all, budget);
      const { call } = await served([mask], {}, options);
      const ids: number[] = [];
      let cursor: string | undefined;
      do {
        const { text, data, isError } = await call("list", { limit, cursor });
        expect([isError, text.length <= budget], text).toEqual([undefined, true]);
        const rows =
          data?.rows ??
          [...text.matchAll(/^\|(\d+)\|(x*)/gm)].map(([, id, text]) => ({ id: Number(id), text }));
        if (rows.some((row: any) => row.text !== all[row.id - 1]!.text))
          expect(text).toContain("Cut to fit");
        ids.push(...rows.map((row: any) => row.id));
        cursor = data ? data.next_cursor : /next_cursor: (\S+)/.exec(text)?.[1];
      } while (cursor && ids.length <= all.length);
      expect(ids).toEqual(all.map(({ id }) => id));
    }),
    { seed: 14, numRuns: 150 },
  );
});

test("a shorter page passes the guards once", async () => {
  let asked = 0;
  const guards = [() => ((asked += 1), undefined)];
  const { call } = await served([
    narrow(pagedMask(rowsOf(Array(30).fill(190)), { guards }), { budget: 2000 }),
  ]);
  const { data } = await call("list");
  expect([asked, data.has_more, data.note]).toEqual([1, true, undefined]);
});

const items = rowsOf(Array(50).fill(100));
const relayed = async (result: object, spec: object = {}, definition = {}) => {
  const server = pinned(() => result, definition);
  return (await served([narrow(server.tool, { budget: 2000, ...spec })], server.env)).call("tool");
};

test.each([
  [{ items, next_cursor: "SKIP", has_more: false }],
  [{ nextPageToken: `SKIP${"a".repeat(600)}`, items }],
  [{ data: { nodes: items, pageInfo: { endCursor: "SKIP", hasNextPage: false } } }],
  [{ records: items, offset: "SKIP" }],
  [{ data: items, last_id: "SKIP", has_more: true }],
  [{ hits: items, search_after: ["SKIP"], resumptionToken: "SKIP", next_batch: "SKIP" }],
  [{ items, links: [{ rel: "next", href: "https://example.com/SKIP" }] }],
  [{ value: items, "@odata.nextLink": "https://example.com/SKIP" }],
  [{ results: [{ items, paging: { next: { after: "SKIP" } } }] }],
])("an upstream's own cursor is not handed on past a cut: %#", async (page) => {
  const { texts, text } = await relayed({ content: [block(page)] });
  expect(JSON.parse(texts[0])).toBeTypeOf("object");
  expect(text).not.toMatch(/SKIP|false/);
  expect(texts[1]).toMatch(/has \d+ of 50 items; the cursor \S+ is left out/);
});

test.each([
  [[block({ nextCursor: "SKIP" }), block(items)]],
  [[block({ nextCursor: "SKIP" }), ...items.map(block)]],
  [[block(`Next cursor: SKIP\n${"a line\n".repeat(999)}`)]],
])("nor is one in another block or line: %#", async (content) => {
  const { text } = await relayed({ content });
  expect(text).not.toContain("SKIP");
  expect(text).toContain("the cursor is left out");
});

test("a cursor stays when only the inside of a row is cut", async () => {
  const { texts } = await relayed({
    content: [block({ items: rowsOf([9000]), next_cursor: "GOOD" })],
  });
  expect(JSON.parse(texts[0]).next_cursor).toBe("GOOD");
});

const giving = (value: any, output: any, options = {}) =>
  defineMask({ ...about, name: "m", output, budget: 2000, ...options }).run(() => value);

test.each([v.string(), v.nullable(v.string())])(
  "a required cursor is emptied",
  async (next_cursor) => {
    const { call } = await served([
      giving({ items, next_cursor: "SKIP" }, v.object({ items: v.array(Row), next_cursor })),
    ]);
    expect((await call("m")).data.next_cursor).toBeFalsy();
  },
);

test("a combined page has no cursor past its cut", async () => {
  const steps = [{ name: "a", mask: "list" }];
  const { call } = await served([
    combine({ name: "m", description: "D.", budget: 1500, steps }, { list: pagedMask(items) }),
  ]);
  const { data } = await call("m");
  expect([data.a.next_cursor, data.a.has_more]).toEqual([undefined, true]);
  expect(data.note).toContain(`a.rows has ${data.a.rows.length} of 20 items`);
});

test.each([null, 7, { own: true }])(
  "an open output with the note %j says that it was cut",
  async (note) => {
    const { call } = await served([giving({ items, note }, open(v.looseObject({})))]);
    const { data, text } = await call("m");
    expect(data.note).toContain(`items has ${data.items.length} of 50 items`);
    expect(data.note).toContain(note === null ? "" : JSON.stringify(note));
    expect(JSON.parse(text)).toEqual(data);
  },
);

test("structuredContent and text each say truly what they lost", async () => {
  const properties = { items: { type: "array" }, note: { type: "number" } };
  const outputSchema = { type: "object", properties, additionalProperties: false };
  const result = {
    content: [block("a line\n".repeat(999))],
    structuredContent: { items, note: 7 },
  };
  const { data, texts } = await relayed(result, {}, { outputSchema });
  expect(data.note).toBe(7);
  expect(data.toolmask_note).toMatch(`Cut to fit: items has ${data.items.length} of 50 items.`);
  expect(texts[1]).toMatch(
    `Cut to fit: the text has ${texts[0].split("\n").length} of 1000 lines.`,
  );
});

test("a table's row keeps its cells", async () => {
  const rows = [[1, "x".repeat(65_000), "last"]];
  const { call } = await served([giving({ rows }, v.object({ rows: v.array(open(v.unknown())) }))]);
  expect((await call("m")).data.rows).toEqual([
    [1, expect.stringMatching(/^x{1000,2000}$/), "last"],
  ]);
});

test("blobs and links count toward a budget", async () => {
  const blob = { type: "resource", resource: { uri: "file:///a", blob: "AAAA".repeat(1_500_000) } };
  expect((await relayed({ content: [block("Here."), blob] })).content).toEqual([
    block("Here."),
    block("Cut: 1 of 1 images or files are left out, as too large or too many."),
  ]);
  const links = Array.from({ length: 5000 }, (_, at) => ({
    type: "resource_link",
    uri: `https://example.com/${at}`,
    name: "a",
  }));
  const { content, text } = await relayed({ content: links });
  expect(JSON.stringify(content).length).toBeLessThan(2100);
  expect(text).toContain(`the result has ${content.length - 1} of 5000 blocks`);
});

test.each([5000, 90])(
  "JSON with %i keys is cut at members, and keeps its digits",
  async (count) => {
    const members = Array.from({ length: count }, (_, at) => `"key_${at}":{"id":9007199254740993}`);
    const { texts } = await relayed({ content: [block(`{${members.join()}}`)] });
    const kept = Object.keys(JSON.parse(texts[0])).length;
    expect(texts[0]).toBe(`{${members.slice(0, kept).join()}}`);
    expect(texts[1]).toContain(`the object has ${kept} of ${count} members`);
  },
);

test("an open output with thousands of keys is cut at members", async () => {
  const all = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`key_${at}`, at]));
  const { call } = await served([
    giving({ all }, v.object({ all: open(v.record(v.string(), v.number())) })),
  ]);
  const { data } = await call("m");
  expect(data.note).toContain(`all has ${Object.keys(data.all).length} of 5000 members`);
});

test.each([
  [
    [block([{ id: 1 }, { id: 2 }]), block("For ann@example.com: showing 2 of 950 results")],
    "it has 2 of 950",
  ],
  [
    [block([{ id: 1 }, { id: 2 }]), block("Weitere Treffer für ann@example.com")],
    "may not be complete",
  ],
  [[block({ id: [1, 2], has_more: true, by: "ann@example.com" })], "not complete"],
])("a pick does not make a list look complete: %#", async (content, notice) => {
  const { text } = await relayed({ content }, { pick: ["id"] });
  expect(text).toContain(notice);
  expect(text).not.toContain("ann@");
});

test("nor does a pick over a paged mask", async () => {
  const { call } = await served([narrow(pagedMask(items), { pick: ["rows.id"] })]);
  expect((await call("list")).data.note).toContain("not complete");
  expect((await call("list", { limit: 50 })).data.note).toBeUndefined();
});

test.each([0, 1, 2])("a pick over %i blocks of one item each has one shape", async (count) => {
  const content = rowsOf(Array(count).fill(1)).map(block);
  const ids = content.map((_, at) => ({ id: at + 1 }));
  expect((await relayed({ content }, { pick: ["[].id"] })).content).toEqual([block(ids)]);
  expect((await relayed({ content }, { pick: ["id"] })).content).toEqual(
    count ? ids.map(block) : [block("There are no items.")],
  );
});

test("half an emoji is mended in every form", async () => {
  const half = "ok \ud83d";
  const outputSchema = { type: "object", properties: { half: { type: "string" } } };
  const link = { type: "resource_link", uri: "https://example.com", name: half };
  const { call } = await served([giving({ half }, v.object({ half: v.string() }))]);
  for (const result of [
    await call("m"),
    await relayed(
      { content: [block(half), link], structuredContent: { half } },
      {},
      { outputSchema },
    ),
    await relayed({ content: [block(half)], isError: true }),
  ]) {
    expect(JSON.stringify(result)).not.toContain("ud83d");
    expect(result.text).toContain("ok \ufffd");
  }
});

const write = fn({ name: "write", effect: "write", labels: [], run: () => {} });
const afterWrite = async (ending: (note: (text: string) => void) => any, options = {}) => {
  const output = v.object({ id: v.pipe(v.string(), v.regex(/^x*$/u)) });
  const mask = defineMask({
    ...about,
    name: "m",
    output,
    uses: { write },
    budget: 500,
    ...options,
  }).run(async ({ call, note }: any) => (await call.write(), ending(note)));
  return (await served([mask])).call("m");
};

test.each([
  ["a long error", () => fail("No. ".repeat(9000)), {}],
  ["a result that cannot be cut", () => ({ id: "x".repeat(9000) }), {}],
  ["a render that throws", () => ({ id: "" }), { render: () => JSON.parse("{") }],
])("%s after a write keeps the warning", async (_, ending, options) => {
  const { isError, text } = await afterWrite(ending, options);
  expect([isError, text.length <= 500]).toEqual([true, true]);
  expect(text).toContain("may have taken effect");
});

test("a note longer than the budget arrives whole", async () => {
  const long = "Mind this. ".repeat(99).trim();
  expect((await afterWrite((note) => (note(long), { id: "x" }))).data).toEqual({
    id: "x",
    note: long,
  });
});

test("data that is only named like a cursor outlasts a cut", async () => {
  const data = { after: "4f2a", next: { title: "B" }, dependencies: { next: "15.0.0" } };
  const { texts } = await relayed({ content: [block({ ...data, text: "x".repeat(9000) })] });
  expect(JSON.parse(texts[0])).toMatchObject(data);
  const beside = { next: data.next, dependencies: data.dependencies, offset: 50 };
  expect(
    JSON.parse((await relayed({ content: [block({ ...beside, items })] })).texts[0]),
  ).toMatchObject(beside);
});

test("a required cursor that cannot be emptied is warned against", async () => {
  const output = v.object({ items: v.array(Row), next_id: v.pipe(v.number(), v.minValue(1)) });
  const { call } = await served([giving({ items, next_id: 51 }, output)]);
  expect((await call("m")).data.note).toContain(
    "next_id would skip what was cut, so do not use it",
  );
});

test.each([
  ["a larger list beside its rows keeps them, and its cursor", 5, 4000, "c"],
  ["more rows than its limit loses its cursor", 100, 0, undefined],
])("a page with %s, in one run", async (_, count, tags, cursor) => {
  let runs = 0;
  const output = v.object({ rows: v.array(Row), tags: v.array(v.string()), ...pages.output });
  const mask = defineMask({
    ...about,
    name: "m",
    input: v.object(pages.input),
    output,
    budget: 4000,
  }).run(() => {
    runs += 1;
    return {
      rows: rowsOf(Array(count).fill(100)),
      tags: Array(tags).fill("a tag"),
      has_more: true,
      next_cursor: "c",
    };
  });
  const { data } = await (await served([mask])).call("m", { limit: 5 });
  expect([runs, data.next_cursor, data.rows.length === count]).toEqual([
    1,
    cursor,
    Boolean(cursor),
  ]);
});

test("a pick passes on no number of the prose but the list's count, and notes a dropped total", async () => {
  const content = [block([{ id: 1 }]), block("Salary used: 4,200 of 98,000")];
  expect((await relayed({ content }, { pick: ["id"] })).text).not.toMatch(/200|98/);
  const page = { content: [block({ total_count: 950, items: [{ id: 1 }] })] };
  expect((await relayed(page, { pick: ["items.id"] })).text).toContain("not complete");
});
