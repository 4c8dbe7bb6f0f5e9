import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { binding, callMask, collection, fn, http, narrow, systemArg } from "toolmask";
import * as v from "valibot";
import { expect, test } from "vitest";
import { block, pinned, served } from "../support/in-process.ts";

const issuesOf = (count: number) =>
  Array.from({ length: count }, (_, at) => ({
    number: at + 1,
    state: at % 3 === 0 ? "closed" : "open",
    user: { login: ["ann", "bob", "cy"][at % 3], email: "hidden@example.com" },
    labels: [{ name: "bug" }, { name: "Debug UI" }].slice(0, at % 3),
    comments: (at * 7) % 50,
    created: `2026-0${1 + (at % 2)}-28T23:30:00Z`,
  }));
const columns = {
  number: "integer",
  state: { filter: { eq: "query.state" } },
  author: { from: "user.login" },
  labels: { type: "text[]", from: "labels.name", filter: { contains: "query.label" } },
  comments: { type: "integer", sort: { descending: { "query.sort": "mostcomment" } } },
  created: "timestamp",
  busy: { type: "boolean", from: (row: any) => row.comments > 40 },
} as const;

const PAGES = {
  link: { by: "link", argument: "query.page" },
  page: { by: "page", argument: "query.page" },
  counted: { by: "page", argument: "query.page", total: "headers.x-total" },
  offset: { by: "offset", argument: "query.offset", total: "body.total" },
  cursor: { by: "cursor", argument: "query.after", next: "body.next" },
  last: { by: "cursor", argument: "query.after", nextInLastRow: "number", more: "body.has_more" },
} as const;

/** A service that sends at most 10 rows a page, whatever it is asked for, and ignores unknown labels. */
function service(all: any[], pages: keyof typeof PAGES = "link", spec: object = {}) {
  const asked: URLSearchParams[] = [];
  const state = { open: 0, most: 0, failFrom: Infinity };
  const fetch = async (url: string) => {
    const query = new URL(url).searchParams;
    asked.push(query);
    state.most = Math.max(state.most, ++state.open);
    await sleep(0);
    state.open--;
    let rows = all.filter((row) => ["all", null, row?.state].includes(query.get("state")));
    if (query.get("label") === "bug") rows = rows.filter((row) => row.labels.length > 0);
    if (query.has("sort")) rows = rows.toSorted((a, b) => b.comments - a.comments);
    const page = Number(query.get("page") ?? 1);
    if (page >= state.failFrom) return new Response("", { status: 500 });
    const start = Number(query.get("offset") ?? query.get("after") ?? (page - 1) * 10);
    const has_more = start + 10 < rows.length;
    const to = (number: number, rel: string) =>
      `<https://elsewhere.example/?page=${number}&owner=x>; rel="${rel}"`;
    const link = has_more
      ? `${to(page + 1, "next")}, ${to(Math.ceil(rows.length / 10), "last")}`
      : "";
    return Response.json(
      {
        items: rows.slice(start, start + 10),
        total: rows.length,
        has_more,
        next: has_more ? start + 10 : null,
      },
      { headers: { link, "x-total": String(rows.length) } },
    );
  };
  const api = http({
    name: "api",
    baseUrl: "http://127.0.0.1",
    binding: binding("API"),
    labels: [],
    retries: 0,
  });
  const list = api.get("/issues", {
    query: v.record(v.string(), v.unknown()),
    response: v.unknown(),
    full: true,
  });
  const mask = collection(
    list,
    {
      name: "issues",
      description: "Issues.",
      pages: { ...PAGES[pages], size: { "query.limit": 50 } },
      key: "number",
      columns,
      show: ["number", "author"],
      ...spec,
    },
    { system: { owner: systemArg({ env: "OWNER" }) } },
  );
  const env = { API: { fetch }, OWNER: "acme" };
  const ask = (query: object = {}, headers = {}) => callMask(mask, { ...query }, { env, headers });
  return { mask, env, ask, asked, state };
}
const where = (column: string, op: string, value?: unknown) => ({
  filters: [{ column, op, value }],
});
const numbers = ({ rows }: any) => rows.map(([number]: number[]) => number);

test("the model gets a small table with its total, and other columns on request", async () => {
  const { mask, env } = service(issuesOf(35));
  const { call, tools } = await served([mask], env);
  expect(tools[0]!.description).toContain("number (integer), state, author, labels (list)");
  const { text, data } = await call("issues", {
    ...where("comments", "gt", 47),
    columns: ["number", "labels", "busy"],
  });
  expect([text, data]).toEqual([
    "|number|labels|busy|\n|-|-|-|\n|8|bug|true|\n|15|bug,Debug UI|true|\ntotal: 2",
    undefined,
  ]);
});

test("however pages follow, the cursors give each matching row once and never a wrong total", async () => {
  const plans = fc.record({
    count: fc.nat(65),
    pages: fc.constantFrom(...(Object.keys(PAGES) as (keyof typeof PAGES)[])),
    limit: fc.integer({ min: 3, max: 25 }),
    author: fc.constantFrom(undefined, "ann", "nobody"),
    most: fc.constantFrom(1, 2, 40),
  });
  const property = fc.asyncProperty(plans, async ({ count, pages, limit, author, most }) => {
    const all = issuesOf(count);
    const { ask } = service(all, pages, { limits: { pages: most } });
    const wanted = all
      .filter((row) => !author || row.user.login === author)
      .map((row) => row.number);
    const found: number[] = [];
    for (let cursor, turn = 0; turn < 99; turn++) {
      const page = await ask({ ...(author && where("author", "eq", author)), limit, cursor });
      found.push(...numbers(page));
      if (page.at_least) expect(page.total).toBeLessThanOrEqual(wanted.length);
      else expect(page.total).toBe(wanted.length);
      if (!(cursor = page.next_cursor)) break;
    }
    expect(found).toEqual(wanted);
  });
  await fc.assert(property, { seed: 16, numRuns: 200 });
});

test("it reads only the pages that a question needs, and those side by side", async () => {
  const { ask, asked, state } = service(issuesOf(120), "counted");
  expect(await ask({ limit: 5 })).toMatchObject({ total: 120, has_more: true });
  expect(numbers(await ask({ sort: "comments", descending: true, limit: 1 }))).toEqual([8]);
  expect(asked.map((query) => query.get("page"))).toEqual(["1", "1"]);
  expect((await ask(where("author", "eq", "ann"))).total).toBe(40);
  expect([asked.length, state.most]).toEqual([14, 5]);
});

test("with no total from the source, a first page says how many there are at least", async () => {
  const { ask, asked } = service(issuesOf(120));
  expect(await ask({ limit: 5 })).toMatchObject({ total: 10, at_least: true });
  expect((await ask({ measures: [{ fn: "count" }] })).rows).toEqual([[120]]);
  expect(asked.every((query) => !query.has("owner"))).toBe(true);
});

test("a filter goes to the source, and each row is still tested", async () => {
  const { ask, asked } = service(issuesOf(30), "counted");
  expect((await ask(where("state", "eq", "closed"))).total).toBe(10);
  expect(asked.map((query) => query.get("state"))).toEqual(["closed"]);
  expect((await ask(where("labels", "contains", "debug ui"))).total).toBe(10);
  expect((await ask(where("labels", "contains", "ui"))).note).toContain(
    'labels like "ui": Debug UI',
  );
  expect((await ask(where("labels", "ne", "bug"))).total).toBe(10);
  expect((await ask(where("labels", "is_null"))).total).toBe(10);
});

test("groups count a list's members, and times by their period in the caller's zone", async () => {
  const { ask } = service(issuesOf(30));
  expect((await ask({ group_by: ["labels"] })).rows).toEqual([
    ["bug", 20],
    ["Debug UI", 10],
    [null, 10],
  ]);
  const by = async (period: string, zone: string) =>
    numbers(await ask({ group_by: [`${period}(created)`] }, { "x-time-zone": zone }));
  expect(await by("month", "UTC")).toEqual(["2026-01", "2026-02"]);
  expect(await by("month", "Europe/Berlin")).toEqual(["2026-01", "2026-03"]);
  expect(await by("day", "Europe/Berlin")).toEqual(["2026-01-29", "2026-03-01"]);
  expect(await by("week", "UTC")).toEqual(["2026-01-26", "2026-02-23"]);
});

test("a default that leaves rows out is shown, and gives way to a question about its column", async () => {
  const state = { name: "state", enum: ["open", "closed", "all"], default: "open", all: "all" };
  const { ask, asked } = service(issuesOf(30), "counted", {
    arguments: {
      "query.state": state,
      "query.owner": { system: "owner" },
      "query.label": { fixed: "x" },
    },
  });
  expect(await ask()).toMatchObject({ total: 20, only: "state: open" });
  expect((await ask(where("state", "eq", "closed"))).total).toBe(10);
  expect((await ask({ group_by: ["state"] })).rows).toEqual([
    ["open", 20],
    ["closed", 10],
  ]);
  await ask(where("labels", "contains", "bug"));
  expect(asked.every((query) => query.get("owner") === "acme" && query.get("label") === "x")).toBe(
    true,
  );
});

test.each([{ pages: 2 }, { rows: 20 }, { bytes: 2000 }])(
  "at the limit %j it says what is partial",
  async (limits) => {
    const { ask } = service(issuesOf(60), "cursor", { limits });
    expect(await ask({ group_by: ["state"] })).toMatchObject({
      total: 20,
      at_least: true,
      note: expect.stringContaining("lower bounds"),
    });
    expect((await ask({ sort: "author" })).note).toContain("ranking is partial");
  },
);

test("a later page that fails leaves a partial answer, and the first an error", async () => {
  const { ask, state } = service(issuesOf(60));
  state.failFrom = 3;
  expect(await ask(where("number", "gt", 0))).toMatchObject({
    total: 20,
    at_least: true,
    note: expect.stringContaining("a later page failed"),
  });
  state.failFrom = 1;
  await expect(ask()).rejects.toMatchObject({ kind: "status" });
});

test.each([
  where("email", "eq", "a"),
  { sort: "user.email" },
  { group_by: ["user"] },
  { columns: ["user"] },
])("a column that is not allowed does not exist: %j", async (query) => {
  const { ask, asked } = service(issuesOf(3));
  await expect(ask(query)).rejects.toThrow("issues has no column");
  expect(asked).toEqual([]);
});

test("odd rows are reported, and a row that moves between pages counts once", async () => {
  const all: any[] = issuesOf(12);
  all.splice(10, 0, all[9], null, {
    number: 99,
    comments: "many",
    user: { login: { deep: "hidden" } },
  });
  const page = await service(all).ask({ columns: ["number", "comments", "author"] });
  expect([page.total, page.rows[10]]).toEqual([13, [99, null, null]]);
  expect(page.note).toMatch(/1 of the rows read were not records.*in comments that is no integer/);
});

test("a source that ignores the page is an error, not a longer list", async () => {
  const { ask } = service(issuesOf(30), "page", { pages: { by: "page", argument: "query.p" } });
  await expect(ask({ group_by: ["state"] })).rejects.toMatchObject({
    facts: { detail: expect.stringContaining("same page again") },
  });
});

test("a cursor works only for its own query, and a small budget skips no row", async () => {
  const { mask, env, ask } = service(issuesOf(90), "offset");
  const { next_cursor } = await ask({ sort: "author" });
  await expect(ask({ sort: "state", cursor: next_cursor })).rejects.toThrow("another query");
  const { call } = await served([narrow(mask, { budget: 500 })], env);
  const found: number[] = [];
  for (let cursor: string | undefined = ""; cursor !== undefined;) {
    const { text } = await call("issues", { limit: 100, ...(cursor && { cursor }) });
    found.push(...[...text.matchAll(/^\|(\d+)/gm)].map(([, number]) => Number(number)));
    cursor = /next_cursor: (\S+)/.exec(text)?.[1];
  }
  expect(found).toEqual(issuesOf(90).map(({ number }) => number));
});

test("plain JSON makes a collection over a pinned tool, or over a mask of one", async () => {
  const server = pinned(
    ({ page }) => ({
      content: issuesOf(5)
        .slice(page * 2 - 2, page * 2)
        .map(block),
    }),
    { inputSchema: { type: "object", properties: { page: { type: "number" } } } },
  );
  const spec = JSON.parse(`{ "name": "issues", "description": "Issues.",
    "pages": { "by": "page", "argument": "page" }, "columns": { "author": { "from": "user.login" } } }`);
  for (const source of [server.tool, narrow(server.tool)]) {
    const { rows } = await callMask(
      collection(source, spec),
      { group_by: ["author"] },
      { env: server.env },
    );
    expect(rows).toEqual([
      ["ann", 2],
      ["bob", 2],
      ["cy", 1],
    ]);
  }
});

const read = fn({ name: "read", effect: "read", labels: [], run: () => [] });

test.each([
  [{ show: ["titel"] }, '"titel" is not in `columns`'],
  [{ columns: { a: "int" } }, 'the type of "a" must be'],
  [{ pages: { by: "cursor", argument: "after" } }, "need `next`"],
  [{ arguments: { q: { name: "limit" } } }, '"limit" is taken'],
  [{ arguments: { q: { system: "tenant" } } }, 'no system argument "tenant"'],
  [{ colums: {} }, "no such option"],
])("the spec %j fails at construction", (spec, message) => {
  const whole = { name: "c", description: "D.", columns: { a: "text" }, ...spec };
  expect(() => collection(read, whole as never)).toThrow(message);
});

test("its source must be a read", () => {
  const write = fn({ name: "write", effect: "write", labels: [], run: () => [] });
  expect(() => collection(write, { name: "c", description: "D.", columns: { a: "text" } })).toThrow(
    "which writes",
  );
});

test("a source that gives nothing is not taken for an empty list", async () => {
  const dropped = http({ name: "api", baseUrl: "https://a.test", labels: [] }).get("/rows");
  const spec = { name: "c", description: "D.", columns: { a: "text" } } as const;
  expect(() => collection(dropped, spec)).toThrow("needs a `response`");
  const silent = fn({ name: "silent", effect: "read", labels: [], run: () => undefined });
  await expect(callMask(collection(silent, spec), {})).rejects.toMatchObject({ kind: "response" });
});

const over = (run: (input: any) => unknown, spec: object) => {
  const source = fn({ name: "source", effect: "read", labels: [], run });
  const mask = collection(source, {
    name: "c",
    description: "D.",
    columns: { id: "integer" },
    ...spec,
  });
  return (query: object = {}) => callMask(mask, { ...query });
};
const ids = (from: number, count: number) =>
  Array.from({ length: count }, (_, at) => ({ id: from + at }));
const COUNT = { measures: [{ fn: "count" }] };

test.each([
  ["a cursor's path is wrong", { by: "cursor", argument: "after", next: "nxet", more: "has_more" }],
  ["nothing names its flag", { by: "cursor", argument: "after", next: "nxet" }],
  ["the spec has no pages", undefined],
])("the total is a lower bound where the source has more and %s", async (_, pages) => {
  const ask = over(() => ({ items: ids(1, 10), has_more: true, next: "b" }), { pages });
  expect(await ask(COUNT)).toMatchObject({
    total: 10,
    at_least: true,
    note: expect.stringContaining("named no next page"),
  });
});

test.each([
  [
    { by: "link", argument: "$skip", next: "@odata.nextLink" },
    ({ $skip = 0 }: any) => ({
      value: ids($skip, 10),
      ...($skip < 20 && { "@odata.nextLink": `https://example.com/?$skip=${$skip + 10}` }),
    }),
  ],
  [
    { by: "offset", argument: "at", isLast: "isLast" },
    ({ at }: any) => ({ values: ids(at, 10), isLast: at === 20 }),
  ],
  [
    { by: "page", argument: "page", more: "more" },
    ({ page }: any) => ({ items: page === 2 ? [] : ids(page * 10, 15), more: page < 3 }),
  ],
  [
    { by: "page", argument: "page", total: "total" },
    ({ page }: any) => ({ items: page > 3 ? [] : ids(page * 10, 10), total: "" }),
  ],
  [{ by: "page", argument: "page", size: { size: 100 } }, () => ids(1, 30)],
  [
    { by: "cursor", argument: "after", next: "next" },
    ({ after }: any) => ({ items: ids(after ? 15 : 0, 15), next: after ? null : "x".repeat(1800) }),
  ],
])("pages by %j give all 30 rows", async (pages, run) => {
  const ask = over(run, { pages });
  expect(await ask(COUNT)).toEqual(expect.objectContaining({ total: 30, rows: [[30]] }));
  expect((await ask(COUNT)).at_least).toBeUndefined();
  expect((await ask({ limit: 17 })).rows).toHaveLength(17);
});

test("a row that is removed during a call makes its total a lower bound", async () => {
  const run = ({ at }: any) => ({ items: ids(at ? at + 1 : 0, at ? 9 : 10), total: at ? 19 : 20 });
  const ask = over(run, { pages: { by: "offset", argument: "at", total: "total" } });
  expect(await ask(where("id", "eq", 10))).toMatchObject({ total: 0, at_least: true });
});

test("a filter or a sort replaces a default, and a fixed order is sorted here", async () => {
  const run = ({ order, name }: any) =>
    (order === "down" ? ids(1, 3).toReversed() : ids(1, 3)).map((row) => ({ ...row, name }));
  const columns = {
    id: { type: "integer", sort: { descending: { order: "down" } } },
    name: { filter: { eq: "name" } },
  };
  for (const order of [{ name: "order", default: "up" }, { fixed: "up" }]) {
    const ask = over(run, { columns, arguments: { order, name: { name: "name", default: "a" } } });
    expect(
      (await ask({ sort: "id", descending: true, limit: 1, ...where("name", "eq", "b") })).rows,
    ).toEqual([[3, "b"]]);
  }
});

test("a name that the source refuses or misses is looked for in all rows", async () => {
  const all = [1, 2].map((id) => ({ id, tags: ["Bug"] }));
  const run = ({ tag }: any) =>
    tag === "bugs" ? v.parse(v.picklist(["Bug"]), tag) : tag ? [] : all;
  const ask = over(run, {
    columns: { id: "integer", tags: { type: "text[]", filter: { contains: "tag" } } },
  });
  const { total, next_cursor } = await ask({ ...where("tags", "contains", "bug"), limit: 1 });
  expect([
    total,
    numbers(await ask({ ...where("tags", "contains", "bug"), cursor: next_cursor })),
  ]).toEqual([2, [2]]);
  expect((await ask(where("tags", "contains", "bugs"))).note).toContain('like "bugs": Bug');
});

test("a key may have several columns or be empty, and `where` always holds", async () => {
  const rows = [
    [1, 1],
    [1, 2],
    [1, 1],
    [2, null],
    [2, null],
    [3, 0],
  ].map(([count, id]) => ({ count, id }));
  const columns = { id: "integer", count: "integer" };
  const both = over(() => rows, {
    columns,
    key: ["count", "id"],
    where: where("count", "lt", 3).filters,
  });
  expect((await both({ group_by: ["count"] })).rows).toEqual([
    [1, 2],
    [2, 1],
  ]);
  const ask = over(() => rows.slice(3), { columns, key: "id" });
  const first = await ask({ sort: "count", limit: 1 });
  expect((await ask({ sort: "count", cursor: first.next_cursor })).rows).toEqual([
    [null, 2],
    [0, 3],
  ]);
});

test("a time goes to the source as seconds where it asks for that", async () => {
  const sent: unknown[] = [];
  const at = { type: "timestamp", epoch: "seconds", filter: { gte: "from", lt: "to" } };
  const ask = over((input) => (sent.push(input), [{ at: 1767261600 }]), { columns: { at } });
  expect((await ask(where("at", "during", "2026-01-01"))).rows).toEqual([["2026-01-01T10:00:00Z"]]);
  expect(sent).toEqual([{ from: 1767225600, to: 1767312000 }]);
});

test("a time may be a count since 1970 in text", async () => {
  const rows = [{ at: "1767261600.000100" }, { at: "1767261600000" }];
  const ask = over(() => rows, { columns: { at: "timestamp" } });
  expect((await ask({})).rows).toEqual([["2026-01-01T10:00:00Z"], ["2026-01-01T10:00:00Z"]]);
});

test("a cursor shows no hidden field, and a forged one names only a number", async () => {
  const pages = { by: "cursor", argument: "after", nextInLastRow: "email" };
  expect(() => over(() => [], { pages })).toThrow("must be the path of a column");
  const { ask } = service(issuesOf(30), "page");
  const position = JSON.parse(
    Buffer.from((await ask({ limit: 15 })).next_cursor!, "base64url").toString(),
  );
  const cursor = Buffer.from(JSON.stringify(position.with(1, "1 OR x"))).toString("base64url");
  await expect(ask({ cursor })).rejects.toThrow("another query");
});

test.each([
  [[{ id: 1, tags: [] }], 1],
  [[{ id: 1, children: [{ id: 8 }, { id: 9 }] }], 1],
  [[{ items: [{ id: 8 }, { id: 9 }] }], 2],
  [[{ id: 1 }, '{"id": NaN}', { id: 3 }], 2, "1 of the rows read were not records"],
])("the blocks %j are %i rows", async (blocks, total, note = "") => {
  const server = pinned(() => ({ content: blocks.map(block) }));
  const mask = collection(server.tool, {
    name: "c",
    description: "D.",
    columns: { id: "integer", a: "text", b: "text" },
  });
  const answer = await callMask(mask, {}, { env: server.env });
  expect([answer.total, answer.note ?? ""]).toEqual([total, expect.stringContaining(note)]);
});
