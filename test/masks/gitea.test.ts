import { expect, test } from "vitest";
import { serveShipped } from "./serve.ts";

const gitea = serveShipped("gitea", (url) => ({
  GITEA_URL: url,
  GITEA_TOKEN: "test-gitea-token",
  GITEA_OWNER: "team",
  GITEA_REPO: "app",
}));
const issue = (number: number) => ({
  number,
  title: `Task ${number}`,
  state: "open",
  labels: [{ name: "a" }, { name: "b" }],
});

test("list_issues follows short pages, and shows once an issue that moved between them", async () => {
  const { text } = await gitea(
    ({ url }, response) => {
      if (url.includes("page=2")) return [issue(2), issue(1)];
      response.setHeader("link", '<?page=2>; rel="next"');
      return [issue(3), issue(2)];
    },
    "list_issues",
    {},
  );
  expect(text.split("\n").slice(2)).toEqual([
    ...[3, 2, 1].map((n) => `|${n}|Task ${n}|open|a,b|`),
    "total: 3 (state: open)",
  ]);
});

test("list_issues stops on a server whose pages never end", async () => {
  let page = 1;
  const { text, seen } = await gitea(
    (_, response) => response.setHeader("link", `<?page=${++page}>; rel="next"`).end("[]"),
    "list_issues",
    {},
  );
  expect(seen).toHaveLength(40);
  expect(text).toContain("total: at least 0");
  expect(text).toContain("There may be more matches.");
});

test.each([
  [true, ["GET /api/v1/repos/team/app", "POST /api/v1/repos/team/app/issues"]],
  [false, ["GET /api/v1/repos/team/app"]],
])("create_issue writes only to a private repository (private: %s)", async (hidden, requests) => {
  const result = await gitea(
    () => ({ private: hidden, number: 1, html_url: "/1" }),
    "create_issue",
    { title: "Task" },
  );
  expect(Boolean(result.isError)).toBe(!hidden);
  expect(
    result.seen.map(({ method, url }: { method: string; url: string }) => `${method} ${url}`),
  ).toEqual(requests);
});

test("list_issues lets Gitea filter, but not by a label or a milestone", async () => {
  const filters = [
    { column: "author", op: "eq", value: "ann" },
    { column: "assignees", op: "contains", value: "bob" },
    { column: "labels", op: "contains", value: "bug" },
    { column: "milestone", op: "eq", value: "2.0" },
    { column: "state", op: "eq", value: "closed" },
  ];
  const { seen } = await gitea(() => [], "list_issues", { filters });
  expect(Object.fromEntries(new URLSearchParams(seen[0]!.url.split("?")[1]))).toEqual({
    page: "1",
    limit: "50",
    type: "issues",
    state: "closed",
    created_by: "ann",
    assigned_by: "bob",
  });
});

test("create_issue says when Gitea has dropped a label", async () => {
  const { data } = await gitea(
    ({ url }) =>
      url.includes("/labels")
        ? url.includes("page=1")
          ? [{ id: 7, name: "bug" }]
          : []
        : { private: true, number: 1, html_url: "/1" },
    "create_issue",
    { title: "Task", labels: ["bug"] },
  );
  expect(data).toEqual({
    number: 1,
    url: "/1",
    note: expect.stringContaining("did not set all of: labels."),
  });
});

test.each([
  "Fixed in 2.1 (#12). Thanks!",
  "- [ ] Check that `a < b` & b <= 3\n\n```js\nrun()\n```",
  "It's in C:\\Temp, at 42.50 EUR @ 5%.",
])("comment_on_issue posts %j as given", async (text) => {
  const { seen, data } = await gitea(
    () => ({ private: true, html_url: "/1" }),
    "comment_on_issue",
    {
      number: 1,
      text,
    },
  );
  expect(JSON.parse(seen[1]!.body)).toEqual({ body: text });
  expect(data).toEqual({ url: "/1" });
});

test("search_issues quotes the best passages, and keeps an issue that has none", async () => {
  const filler = "so on ".repeat(30);
  const said = (body: string) => ({ body, user: { login: "ann" }, created_at: "" });
  const { text, seen } = await gitea(
    ({ url }, response) => {
      if (url.includes("/comments"))
        return [said("Build it in C++."), said(`${filler}the c++\nbuild fails, ${filler}`)];
      response.setHeader("x-total-count", "21").setHeader("link", '<?page=2>; rel="next"');
      return [
        { ...issue(3), body: "A build.", comments: 2 },
        { ...issue(2), body: "Build with C++.", comments: 0 },
        { ...issue(1), body: "", comments: 0 },
      ];
    },
    "search_issues",
    { text: "C++ build" },
  );
  expect(seen).toHaveLength(2);
  expect(text.split("\n").slice(2, 6)).toEqual([
    expect.stringMatching(
      /^\|3\|Task 3\|open\|comment 2 of 2 by ann\|…[son ]{50,60}the c\+\+ build fails,[son ]{48,60}…\|$/,
    ),
    "|2|Task 2|open|text|Build with C++.|",
    "|1|Task 1|open|||",
    "issues: 21",
  ]);
  expect(text).toContain("There are more on page 2.");
});

test("search_issues gives one row for a match in both title and text", async () => {
  const found = [{ ...issue(3), body: "This task is late.", comments: 0 }];
  const { text } = await gitea(
    (_, response) => (response.setHeader("x-total-count", "1"), found),
    "search_issues",
    { text: "task" },
  );
  expect(text.split("\n").slice(2)).toEqual(["|3|Task 3|open|title||", "issues: 1"]);
});

test("search_issues says when it has left matches out", async () => {
  const said = { body: "It is late.", user: { login: "ann" }, created_at: "" };
  const { text } = await gitea(
    ({ url }, response) =>
      url.includes("/comments")
        ? [said, said, said, said]
        : (response.setHeader("x-total-count", "1"), [{ ...issue(3), body: "", comments: 4 }]),
    "search_issues",
    { text: "late" },
  );
  expect(text.match(/It is late/g)).toHaveLength(3);
  expect(text).toContain("#3 has 4 matches.");
});

/** Answers as Gitea 1.25 does with its default indexer. Each odd issue is Ann's. */
const indexed =
  (count: number): Parameters<typeof gitea>[0] =>
  ({ url }, response) => {
    if (url.includes("/assignees")) return [{ login: "ann" }];
    const query = new URLSearchParams(url.split("?")[1]);
    const all = Array.from({ length: query.has("assigned_by") ? 0 : count }, (_, n) => ({
      ...issue(count - n),
      body: "",
      comments: 0,
      assignees: (count - n) % 2 ? [{ login: "bob" }, { login: "ann" }] : null,
    }));
    const [page, limit] = [Number(query.get("page")), Number(query.get("limit"))];
    response.setHeader("x-total-count", all.length);
    if (page * limit < all.length) response.setHeader("link", `<?page=${page + 1}>; rel="next"`);
    return all.slice((page - 1) * limit, page * limit);
  };

test("search_issues finds an assignee's issues, which Gitea's index does not", async () => {
  const found = async (count: number, page: number) =>
    (await gitea(indexed(count), "search_issues", { text: "task", assignee: "ann", page })).text;
  expect(await found(60, 1)).toMatch(/\|21\|.*\nissues: 30\n.*more on page 2/s);
  expect(await found(60, 2)).toMatch(/-\|\n\|19\|.*\|1\|.*\nissues: 30$/s);
  expect(await found(1001, 1)).toContain("Only the first 1000 issues");
});

test("list_issues does too", async () => {
  const filters = [{ column: "assignees", op: "contains", value: "ann" }];
  const { text } = await gitea(indexed(120), "list_issues", { search: "task", filters });
  expect(text).toContain("|119|");
  expect(text).not.toContain("|120|");
  expect(text).toMatch(/total: (60|at least)/);
});

test("search_issues says what to try when several words find nothing", async () => {
  const { text } = await gitea(
    (_, response) => (response.setHeader("x-total-count", "0"), []),
    "search_issues",
    { text: "late task" },
  );
  expect(text).toContain("Try the rarest one alone.");
});
