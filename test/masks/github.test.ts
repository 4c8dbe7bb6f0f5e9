import { createMcpHandler, fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import lock from "../../masks/github/github.lock.ts";
import { FOUND_FIELDS, LISTED_FIELDS } from "../../masks/github/issues.ts";
import { commentOnIssue } from "../../masks/github/repository.ts";
import { callMask } from "../../shared/index.ts";
import { handlerOf } from "../upstreams/mcp/servers.ts";
import { CLIENTS, connect, HOST_KEYS } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import type { Upstream } from "../support/upstream.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";

const HELD = { owner: "acme", repo: "shop" };
const [OPENED, CLOSED] = ["2026-03-01T10:00:00Z", "2026-03-02T10:00:00Z"];
const common = { title: "Crash", user: { login: "ann" }, created_at: OPENED, updated_at: CLOSED };
const listed = { ...common, state: "OPEN", assignees: ["bob"], labels: ["bug", "ui"] };
const found = {
  ...common,
  number: 7,
  state: "closed",
  assignees: [{ login: "bob" }],
  labels: [{ name: "bug" }],
  milestone: { title: "Spring" },
  comments: 2,
  closed_at: CLOSED,
};
const ANSWERS: Record<string, (args: any) => object> = {
  list_issues: ({ after }) => ({
    issues: [after ? { ...listed, number: 1 } : { ...listed, number: 2, comments: 3 }],
    totalCount: 2,
    pageInfo: { hasNextPage: !after, endCursor: after ? "c1" : "c2" },
  }),
  search_issues: () => ({ total_count: 1, incomplete_results: false, items: [found] }),
};
const calls: unknown[] = [];
let upstream: Upstream, workers: Workers, vars: Record<string, string>;

beforeAll(async () => {
  const { fetch } = createMcpHandler(() => {
    const server = new McpServer({ name: "github", version: "1" });
    // As GitHub's server does, it wants these two in headers too.
    const mirrored = (name: string) => ({ type: "string", "x-mcp-header": name }) as const;
    const properties = { owner: mirrored("owner"), repo: mirrored("repo") };
    const inputSchema = fromJsonSchema({ type: "object", properties });
    for (const name of Object.keys(lock.tools)) {
      server.registerTool(name, { inputSchema }, (args) => {
        calls.push([name, args]);
        const text = ANSWERS[name] ? JSON.stringify(ANSWERS[name](args)) : `answer of ${name}`;
        return { content: [{ type: "text", text }] };
      });
    }
    return server;
  });
  upstream = await startUpstream(handlerOf(fetch));
  vars = {
    TOOLMASK_API_KEYS: JSON.stringify(HOST_KEYS),
    GITHUB_MCP_URL: upstream.url,
    GITHUB_TOKEN: "test-github-token",
    GITHUB_OWNER: HELD.owner,
    GITHUB_REPO: HELD.repo,
  };
  workers = await startWorkers({ only: ["github"], vars });
});
afterAll(async () => {
  upstream.close();
  await workers.close();
});
beforeEach(() => {
  calls.length = 0;
});

async function call(tool: string, args: object, version = "2.x") {
  const client = await connect(workers.url("github"), version, {
    "x-conversation-id": crypto.randomUUID(),
  });
  return client.call(tool, args).finally(client.close);
}

test.each([
  ["read_issue", { issue_number: 7 }, "issue_read", { method: "get", issue_number: 7 }],
  [
    "read_issue",
    { issue_number: 7, part: "get_comments" },
    "issue_read",
    { method: "get_comments", issue_number: 7 },
  ],
  [
    "read_file",
    { path: ".github/ci.yml" },
    "get_file_contents",
    { path: ".github/ci.yml", fields: ["type", "path", "size"] },
  ],
  ["read_file", {}, "get_file_contents", { fields: ["type", "path", "size"] }],
])("%s %j goes to the one repository", async (tool, args, base, sent) => {
  for (const version of CLIENTS)
    expect((await call(tool, args, version)).text).toMatch(
      new RegExp(`^answer of ${base}\nEvery tool of this server still works`),
    );
  expect(calls).toEqual(CLIENTS.map(() => [base, { ...HELD, ...sent }]));
  expect(upstream.seen.at(-1)!.headers.authorization).toBe("Bearer test-github-token");
});

const COLUMNS = ["number", "author", "assignees", "labels", "comments", "created", "updated"];

test.each(CLIENTS)(
  "list_issues reads the one repository's pages for the %s client",
  async (version) => {
    const args = {
      state: "OPEN",
      labels: ["bug"],
      columns: COLUMNS,
      sort: "comments",
      descending: true,
    };
    expect((await call("list_issues", args, version)).text.split("\n").slice(2)).toEqual([
      `|2|ann|bob|bug,ui|3|${OPENED}|${CLOSED}|`,
      `|1|ann|bob|bug,ui|0|${OPENED}|${CLOSED}|`,
      "total: 2",
      expect.stringMatching(/^Every tool of this server still works/),
    ]);
    const sent = {
      ...HELD,
      state: "OPEN",
      labels: ["bug"],
      orderBy: "COMMENTS",
      direction: "DESC",
      perPage: 100,
      fields: LISTED_FIELDS,
    };
    expect(calls).toEqual([
      ["list_issues", sent],
      ["list_issues", { ...sent, after: "c2" }],
    ]);
  },
);

test.each(CLIENTS)(
  "search_issues searches the one repository for the %s client",
  async (version) => {
    const query = "café order can't load";
    const columns = [...COLUMNS, "milestone", "closed"];
    expect(
      (await call("search_issues", { query, columns }, version)).text.split("\n").slice(2),
    ).toEqual([
      `|7|ann|bob|bug|2|${OPENED}|${CLOSED}|Spring|${CLOSED}|`,
      "total: 1",
      expect.stringMatching(/^Every tool of this server still works/),
    ]);
    expect(calls).toEqual([
      ["search_issues", { ...HELD, query, page: 1, perPage: 100, fields: FOUND_FIELDS }],
    ]);
  },
);

test("a filter on the state in the wrong case names the right one", async () => {
  const filters = [{ column: "state", op: "eq", value: "open" }];
  expect((await call("list_issues", { filters })).text).toContain("OPEN");
});

test.each([
  "repo:other/x",
  "crash REPO:other/x",
  "(repo:other/x)",
  "-repo:acme/shop",
  "org:other",
  "user:other",
  "owner:other",
  're"po":other/x',
  "repo：other/x",
  "crash\nrepo:other/x",
  "crash OR password",
  "crash or password",
])("the search %j is refused by a guard", async (query) => {
  expect(await call("search_issues", { query })).toMatchObject({
    isError: true,
    text: expect.stringContaining("Search with plain words"),
  });
  expect(calls).toEqual([]);
});

test.each([
  ["read_file", { path: "../../../other/x/contents/a" }, "from the top of the repository"],
  ["read_file", { path: "%2e%2e/a" }, "from the top of the repository"],
  ["read_issue", { issue_number: 7, part: "get_parent" }, "get_comments"],
  ["list_issues", { owner: "other" }, "owner"],
  ["search_issues", { query: "crash", repo: "x" }, "repo"],
])("%s %j is refused", async (tool, args, prompt) => {
  expect(await call(tool, args)).toMatchObject({
    isError: true,
    text: expect.stringContaining(prompt),
  });
  expect(calls).toEqual([]);
});

test("comment_on_issue writes to the one repository, and is egress", async () => {
  const input = { issue_number: 7, body: "Fixed." };
  await callMask(commentOnIssue, input, { env: vars });
  expect(calls).toEqual([["add_issue_comment", { ...HELD, ...input }]]);
  expect(commentOnIssue).toMatchObject({ effect: "write", labels: ["egress"] });
});

test("a repository name that would widen a search is refused", async () => {
  const env = { ...vars, GITHUB_REPO: "shop org:other" };
  await expect(
    callMask(commentOnIssue, { issue_number: 7, body: "Hi" }, { env }),
  ).rejects.toMatchObject({ kind: "config" });
  expect(calls).toEqual([]);
});
