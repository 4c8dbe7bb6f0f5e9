import { expect, test } from "vitest";
import { content, flag, get, integer, list, post, query, record, text } from "./describe.ts";
import { tried } from "./in-process.ts";

const Person = record({ id: integer, login: text, email: text });
const Ticket = record({ id: integer, subject: text, status: text, body: text, author: Person });
const tickets = Array.from({ length: 7 }, (_, at) => ({
  id: at + 1,
  subject: `Ticket ${at + 1}`,
  status: at < 2 ? "open" : "closed",
  body: "Long text",
  author: { id: 1, login: "ana", email: "ana@example.com" },
}));
const size = { type: "integer", maximum: 3 };
const from = (start: number) => tickets.slice(start, start + 3);
const number = (url: URL, name: string) => Number(url.searchParams.get(name));
const nextAfter = (start: number) => (start + 3 < tickets.length ? start + 3 : null);

const STYLES: Record<string, [parameters: any, answer: object, page: (url: URL) => unknown]> = {
  "page numbers": [
    { page: integer, per_page: size },
    list(Ticket),
    (url) => from(number(url, "page") * 3 - 3),
  ],
  "page numbers from 0": [
    { page: { ...integer, default: 0 }, size },
    record({ content: list(Ticket), totalElements: integer }),
    (url) => ({ content: from(number(url, "page") * 3), totalElements: 7 }),
  ],
  offsets: [
    { startAt: integer, maxResults: size },
    record({ startAt: integer, maxResults: integer, total: integer, tickets: list(Ticket) }),
    (url) => ({ total: 7, tickets: from(number(url, "startAt")) }),
  ],
  "a nested cursor": [
    { cursor: text, limit: size },
    record({ ok: flag, tickets: list(Ticket), response_metadata: record({ next_cursor: text }) }),
    (url) => {
      const start = number(url, "cursor");
      return {
        ok: true,
        tickets: from(start),
        response_metadata: { next_cursor: `${nextAfter(start) ?? ""}` },
      };
    },
  ],
  "the last id": [
    { starting_after: text, ending_before: text, limit: size },
    record({ object: text, url: text, has_more: flag, data: list(Ticket) }),
    (url) => {
      const start = number(url, "starting_after");
      return { data: from(start), has_more: nextAfter(start) !== null };
    },
  ],
  "a link among many paging fields": [
    { Page: integer, PageSize: size, PageToken: text },
    record({
      ...Object.fromEntries(["end", "page", "page_size", "start"].map((name) => [name, integer])),
      ...Object.fromEntries(
        ["first_page_uri", "next_page_uri", "previous_page_uri", "uri"].map((name) => [name, text]),
      ),
      tickets: list(Ticket),
    }),
    (url) => {
      const start = number(url, "PageToken");
      return {
        tickets: from(start),
        next_page_uri: nextAfter(start) && `/tickets?PageToken=${start + 3}`,
      };
    },
  ],
};

test.for(Object.keys(STYLES))("a list that pages by %s is read whole", async (style) => {
  const [parameters, answer, page] = STYLES[style]!;
  const { call } = await tried(get(answer, { parameters: query(parameters) }), page);
  expect((await call({ group_by: ["status"] })).text).toContain("|closed|5|\n|open|2|");
  expect((await call({ limit: 1 })).text).toContain(
    "|id|subject|status|author|\n|-|-|-|-|\n|1|Ticket 1|open|ana|",
  );
});

test("a Link header leads on, and a declared header gives the total", async () => {
  const responses = {
    200: { ...content(list(Ticket)), headers: { Link: {}, "X-Total-Count": {} } },
  };
  const { call } = await tried(
    get({}, { parameters: query({ page_info: text }), responses }),
    (url) => {
      const start = number(url, "page_info");
      const link = nextAfter(start) ? `</tickets?page_info=${start + 3}>; rel="next"` : "";
      return Response.json(from(start), { headers: { link, "x-total-count": "7" } });
    },
  );
  expect((await call({ limit: 1 })).text).toContain("total: 7");
  expect((await call()).text).toContain("|7|Ticket 7|");
});

test("other columns are on request, but none that is sensitive", async () => {
  const { call, notes } = await tried(get(list(Ticket)), () => [{ ...tickets[0], subject: 7 }]);
  expect((await call({ columns: ["subject", "body", "author_id"] })).text).toContain(
    "|7|Long text|1|",
  );
  expect(await call({ columns: ["author_email"] })).toMatchObject({ isError: true });
  expect(notes).toContain("look sensitive (see --pick): author.email.");
});

test("the API's default hides no rows, and it does the filters that it can", async () => {
  const parameters = query({
    status: { enum: ["open", "closed", "all"] },
    author: text,
    sort: text,
  });
  const { call, seen, notes } = await tried(get(list(Ticket), { parameters }), () => tickets);
  await call();
  await call({ filters: [{ column: "author", op: "eq", value: "ana" }], status: "open" });
  expect(seen.map(({ url }) => url)).toEqual([
    "/tickets?status=all",
    "/tickets?status=open&author=ana",
  ]);
  expect(notes).toContain("--inject): sort.");
});

test("--pick names the columns by their paths in the answer", async () => {
  const paths = get(record({ data: list(Ticket) }));
  const { call } = await tried(paths, () => ({ data: tickets }), { pick: ["data.author.email"] });
  expect((await call({ limit: 1 })).text).toContain("|author_email|\n|-|\n|ana@example.com|");
  expect(await call({ columns: ["id"] })).toMatchObject({ isError: true });
});

test("a list whose pages cannot be followed claims no total, and leaves them to the model", async () => {
  const parameters = query({ before: text, after: text, limit: integer });
  const { call, seen } = await tried(get(list(Ticket), { parameters }), () => from(0));
  const { data } = await call({ after: "3" });
  expect(Object.keys(data)).toEqual(["items"]);
  expect(data.items).toHaveLength(3);
  expect(seen[0]!.url).toBe("/tickets?after=3&limit=20");
});

test("a POST that searches returns its answer, and --read makes it a collection", async () => {
  const body = record({ query: text, offset: integer, limit: size }, ["query"]);
  const paths = post(body, record({ results: list(Ticket) }), {}, "/tickets/search");
  const search = (_: URL, sent: string) => ({ results: from(JSON.parse(sent).offset ?? 0) });
  const write = await tried(paths, search);
  expect((await write.call({ query: "x" })).data.results[0]).toMatchObject({ subject: "Ticket 1" });
  expect(write.draft.code).toContain('["private","untrusted","egress"]');
  expect(write.notes).toContain("import it with --read");

  const read = await tried(paths, search, { read: true });
  expect(read.draft.write).toBe(false);
  expect((await read.call({ query: "x" })).text).toContain("|7|Ticket 7|closed|ana|\ntotal: 7");
  expect(JSON.parse(read.seen[1]!.body)).toEqual({ query: "x", offset: 3, limit: 3 });
});

test.each([
  ["null", () => null],
  ["no body", () => new Response(null, { status: 204 })],
])("%s is an empty list", async (_, answer) => {
  for (const schema of [list(Ticket), record({ tickets: list(Ticket) })]) {
    const { call } = await tried(get(schema), answer);
    expect((await call()).text).toBe("(no rows)\ntotal: 0");
  }
});
