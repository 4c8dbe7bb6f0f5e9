import { createMcpHandler, fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import lock from "../../masks/github/github.lock.ts";
import { commentOnIssue } from "../../masks/github/repository.ts";
import { callMask } from "../../shared/index.ts";
import { handlerOf } from "../upstreams/mcp/servers.ts";
import { CLIENTS, connect, HOST_KEYS } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import type { Upstream } from "../support/upstream.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";

const HELD = { owner: "acme", repo: "shop" };
const SUMMARY = ["number", "title", "state"];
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
        return { content: [{ type: "text", text: `answer of ${name}` }] };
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
  ["list_issues", { state: "OPEN" }, "list_issues", { state: "OPEN", fields: SUMMARY }],
  [
    "search_issues",
    { query: "café order can't load" },
    "search_issues",
    { query: "café order can't load", fields: SUMMARY },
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
      new RegExp(`^answer of ${base}\nFrom now on tools that send data out are closed`),
    );
  expect(calls).toEqual(CLIENTS.map(() => [base, { ...HELD, ...sent }]));
  expect(upstream.seen.at(-1)!.headers.authorization).toBe("Bearer test-github-token");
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
