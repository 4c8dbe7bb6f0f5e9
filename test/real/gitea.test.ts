import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { inert } from "../../masks/gitea/inside.ts";
import { CLIENTS, connect, HOST_KEYS } from "../support/clients.ts";
import { startGitea } from "../support/gitea.ts";
import type { Gitea } from "../support/gitea.ts";
import { startWorkers } from "../support/workers.ts";

// More than Gitea's page of 50.
const COUNT = 60;
const A_TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT/);
const FENCED = expect.stringContaining("posted as a code block");

let gitea: Gitea;
let token: string;
beforeAll(async () => {
  gitea = await startGitea();
  token = await gitea.newToken("write:issue,read:repository");
  for (const name of ["full", "1.x", "2.x", "public"]) {
    await gitea.api("POST", "/user/repos", { name, private: name !== "public" });
  }
  for (let n = 1; n <= COUNT; n++) {
    await gitea.api("POST", `/repos/${gitea.user}/full/issues`, {
      title: `Task ${n}`,
      closed: n === 1,
    });
  }
  await gitea.api("POST", "/admin/users", {
    username: "ann",
    full_name: "Ann Lee",
    email: "ann@example.com",
    password: crypto.randomUUID(),
  });
}, 600_000);
afterAll(() => gitea.close());

test.each([
  "![x](x.png)",
  "[x]\n\n[x]: x.html",
  "[[x.png]]",
  "[\\[x.png]]",
  "<img src=x.png>",
  "https://example.com",
  "@tester",
  "&#64;tester",
  "ann@example.com",
  "tester/full#1",
  "```mermaid\ngraph TD\n```",
])("Gitea acts on %j, but not on its inert form", async (given) => {
  const context = `${gitea.user}/full`;
  const html = (text: string) => gitea.api("POST", "/markdown", { text, mode: "comment", context });
  const active = /<(img|a)\b|language-mermaid/;
  expect(await html(given)).toMatch(active);
  expect(await html(inert(given, () => {}))).not.toMatch(active);
});

describe.each(CLIENTS)("a real Gitea through the %s client", (version) => {
  async function open(repo: string) {
    const vars = {
      TOOLMASK_API_KEYS: JSON.stringify(HOST_KEYS),
      GITEA_URL: gitea.url,
      GITEA_TOKEN: token,
      GITEA_OWNER: gitea.user,
      GITEA_REPO: repo,
    };
    const workers = await startWorkers({ only: ["gitea"], vars });
    onTestFinished(() => workers.close());
    return (await connect(workers.url("gitea"), version, { "x-conversation-id": "one" })).call;
  }

  test("list_issues reads across pages, and says when there are more", async () => {
    const call = await open("full");
    const rows = Array.from(
      { length: COUNT - 1 },
      (_, n) => `|${COUNT - n}|Task ${COUNT - n}|open||`,
    );
    const total = `total: ${rows.length} (state: open)`;
    const lines = async (args: object) =>
      (await call("list_issues", args)).text.split("\n").slice(2);
    expect(await lines({ limit: 200 })).toEqual([...rows, total]);
    expect(await lines({ limit: rows.length })).toEqual([...rows, total]);
    expect(await lines({ limit: 55 })).toEqual([
      ...rows.slice(0, 55),
      total,
      expect.stringContaining("next_cursor: "),
    ]);
    expect(await lines({})).toEqual([
      ...rows.slice(0, 30),
      total,
      expect.stringContaining("next_cursor: "),
    ]);
    expect(await lines({ state: "closed" })).toEqual(["|1|Task 1|closed||", "total: 1"]);
    expect(await lines({ search: "Task 42" })).toEqual([
      "|42|Task 42|open||",
      "total: 1 (state: open)",
    ]);
  });

  test("reading an issue and then commenting on it finishes under enforce", async () => {
    const name = `talk-${version}`;
    const issues = `/repos/${gitea.user}/${name}/issues`;
    await gitea.api("POST", "/user/repos", { name, private: true });
    await gitea.api("POST", issues, { title: "Crash", body: "On start." });
    await gitea.api("POST", `${issues}/1/comments`, { body: "Here too." });
    const call = await open(name);

    expect((await call("read_issue", { number: 1 })).data).toEqual({
      title: "Crash",
      state: "open",
      author: gitea.user,
      created: A_TIME,
      updated: A_TIME,
      text: "On start.",
      comments: [{ author: gitea.user, text: "Here too." }],
    });
    expect(
      (await call("read_issue", { number: 1, fields: ["comments.created"] })).data.comments,
    ).toEqual([{ author: gitea.user, created: A_TIME, text: "Here too." }]);
    const { data } = await call("comment_on_issue", { number: 1, text: "Fixed. ![x](x.png)" });
    const [, stored] = await gitea.api("GET", `${issues}/1/comments`);
    expect(stored.body).toBe("```text\nFixed. ![x](x.png)\n```");
    expect(data).toEqual({ url: stored.html_url, note: FENCED });
    expect((await call("read_issue", { number: 2 })).text).toContain("no such issue");

    await gitea.api("PATCH", `/repos/${gitea.user}/${name}`, { private: false });
    expect((await call("comment_on_issue", { number: 1, text: "More." })).text).toContain(
      "is public",
    );
    expect(await gitea.api("GET", `${issues}/1/comments`)).toHaveLength(2);

    const last = async (last_comments: number) =>
      (await call("read_issue", { number: 1, last_comments })).data;
    expect(await last(0)).toMatchObject({ comments: [], note: "It has 2 comments." });
    expect(await last(1)).toMatchObject({ comments: [{ text: stored.body }] });
    expect(await last(3)).toEqual((await call("read_issue", { number: 1 })).data);
  });

  test("create_issue opens one, and its details stay text", async () => {
    const call = await open(version);
    const title = "Größe | ".padEnd(255, "é");
    const details = "```\n![x](x.png) <img src=y.png> @tester";
    const { data } = await call("create_issue", { title, details });
    expect(data).toEqual({
      number: 1,
      url: `${gitea.url}/${gitea.user}/${version}/issues/1`,
      note: FENCED,
    });

    const stored = await gitea.api("GET", `/repos/${gitea.user}/${version}/issues/1`);
    expect(stored.title).toBe(title);
    expect(stored.body).toContain(details);
    const html = (text: string) => gitea.api("POST", "/markdown", { text, mode: "comment" });
    expect(await html(details.slice(4))).toContain("<img");
    expect(await html(stored.body)).not.toMatch(/<(img|a)\b/);
    expect((await call("list_issues")).text).toContain("|1|Größe \\| é");
  });

  test("create_issue takes names, which the reads then show, filter and group by", async () => {
    const name = `names-${version}`;
    const repo = `/repos/${gitea.user}/${name}`;
    await gitea.api("POST", "/user/repos", { name, private: true });
    await gitea.api("PUT", `${repo}/collaborators/ann`, { permission: "write" });
    await gitea.api("POST", `${repo}/milestones`, { title: "Spring" });
    // The last ones are on the second page.
    for (const label of [...Array.from({ length: COUNT }, (_, n) => `area ${n}`), "bug", "ui"])
      await gitea.api("POST", `${repo}/labels`, { name: label, color: "#aabbcc" });
    const call = await open(name);

    const missed = await call("create_issue", { title: "Crash", labels: ["bugs"] });
    expect(missed.text).toContain('There is no label named "bugs". The nearest are "bug"');
    expect(await gitea.api("GET", `${repo}/issues`)).toEqual([]);

    const filed = { labels: ["BUG", "ui"], assignees: ["ann lee"], milestone: "spring" };
    expect((await call("create_issue", { title: "Crash", ...filed })).data).toEqual({
      number: 1,
      url: expect.any(String),
    });
    await call("create_issue", { title: "Typo", labels: ["ui"] });
    await gitea.api("POST", `${repo}/issues/1/comments`, { body: "Here too." });
    await gitea.api("PATCH", `${repo}/issues/2`, { state: "closed" });
    expect((await call("read_issue", { number: 1 })).data).toMatchObject({
      labels: ["bug", "ui"],
      assignees: ["ann"],
      milestone: "Spring",
    });

    const rows = async (args: object) =>
      (await call("list_issues", { state: "all", columns: ["number"], ...args })).text
        .split("\n")
        .slice(2);
    const where = (column: string, op: string, value?: unknown) =>
      rows({ filters: [{ column, op, value }] });
    const [first, both] = [
      ["|1|", "total: 1"],
      ["|2|", "|1|", "total: 2"],
    ];
    expect(await where("labels", "contains", "bug")).toEqual(first);
    expect(await where("labels", "contains", "BUG")).toEqual(first);
    expect(await where("assignees", "contains", "ANN")).toEqual(first);
    expect(await where("milestone", "eq", "Spring")).toEqual(first);
    expect(await where("closed", "is_null")).toEqual(first);
    expect(await where("days_to_close", "lt", 1)).toEqual(["|2|", "total: 1"]);
    expect(await where("author", "eq", gitea.user)).toEqual(both);
    expect(await where("created", "gte", "2020-01-01")).toEqual(both);
    expect(await where("updated", "lt", "2999-01-01")).toEqual(both);
    expect((await rows({ sort: "comments", descending: true }))[0]).toBe("|1|");
    expect(await rows({ group_by: ["labels"], sort: "labels" })).toEqual([
      "|bug|1|",
      "|ui|2|",
      "groups: 2, from rows: 2",
      "A row counts once for each member of a list.",
    ]);
    const unknown = { filters: [{ column: "author", op: "eq", value: "nobody" }] };
    expect((await call("list_issues", unknown)).text).toContain('like "nobody": tester');

    await gitea.api("POST", `${repo}/issues/2/comments`, { body: "Here too." });
    const found = async (args: object) =>
      (await call("search_issues", { text: "too", ...args })).text;
    expect(await found({})).toContain("issues: 2");
    for (const only of [{ assignee: "ANN" }, { label: "BUG" }, { milestone: "spring" }])
      expect(await found(only)).toMatch(/\n\|1\|.*\nissues: 1$/);
    expect(await found({ label: "bugs" })).toMatch(/issues: 0\n.*has that label\..*"bug"/s);
  });

  test("plain text is posted as given, and search_issues shows where it matches", async () => {
    const name = `search-${version}`;
    const issues = `/repos/${gitea.user}/${name}/issues`;
    await gitea.api("POST", "/user/repos", { name, private: true });
    const call = await open(name);
    await call("create_issue", { title: "Crash", details: "On **start**." });
    await call("create_issue", { title: "Slow", details: "The vendor says so." });
    await call("comment_on_issue", { number: 1, text: "Waiting for the Vendor." });
    expect((await gitea.api("GET", `${issues}/1`)).body).toBe("On **start**.");

    const { text } = await call("search_issues", { text: "vendor" });
    expect(text.split("\n").slice(2, 5)).toEqual([
      "|2|Slow|open|text|The vendor says so.|",
      "|1|Crash|open|comment 1 of 1 by tester|Waiting for the Vendor.|",
      "issues: 2",
    ]);
  });

  test("create_issue does not write to a public repository", async () => {
    const result = await (await open("public"))("create_issue", { title: "Private finding" });
    expect(result.isError).toBe(true);
    expect(result.text).toContain("only to a private repository");
    expect(await gitea.api("GET", `/repos/${gitea.user}/public/issues`)).toEqual([]);
  });

  test("a wrong repository is named as the cause", async () => {
    expect((await (await open("absent"))("list_issues")).text).toContain(
      "The repository does not exist",
    );
  });
});

test("a name that two labels or two milestones have finds the issues of both", async () => {
  const { api, url } = gitea;
  const [org, repo] = ["/orgs/acme", "/repos/acme/twins"];
  await api("POST", "/orgs", { username: "acme" });
  await api("POST", `${org}/repos`, { name: "twins", private: true });
  const label = async (owner: string, name: string) =>
    (await api("POST", `${owner}/labels`, { name, color: "#ff0000" })).id;
  for (const owner of [org, repo]) {
    const labels = [await label(owner, "bug"), await label(repo, "ui"), await label(org, "a,b")];
    const { id: milestone } = await api("POST", `${repo}/milestones`, { title: "Spring" });
    await api("POST", `${repo}/issues`, { title: "Crash", labels, milestone });
  }
  await api("POST", `${repo}/issues`, { title: "Crash" });
  const vars = { GITEA_URL: url, GITEA_TOKEN: token, GITEA_OWNER: "acme", GITEA_REPO: "twins" };
  const workers = await startWorkers({
    only: ["gitea"],
    vars: { ...vars, TOOLMASK_API_KEYS: HOST_KEYS },
  });
  onTestFinished(workers.close);
  const { call } = await connect(workers.url("gitea"), "2.x", { "x-conversation-id": "twins" });

  const cases = [
    ...["bug", "ui", "a,b"].map((value) => ["label", "labels", "contains", value]),
    ["milestone", "milestone", "eq", "Spring"],
  ];
  for (const [argument, column, op, value] of cases) {
    const listed = await call("list_issues", { filters: [{ column, op, value }] });
    expect(listed.text, value).toMatch(/\|2\|.*\n\|1\|.*\ntotal: 2\b/);
    const found = await call("search_issues", { text: "crash", [argument!]: value });
    expect(found.text, value).toMatch(/\|2\|.*\n\|1\|.*\nissues: 2$/);
  }
});

test("with Gitea's default indexer, a search for a text can be narrowed", async () => {
  const { api, url, token, user, close } = await startGitea("bleve");
  onTestFinished(close);
  const repo = `/repos/${user}/indexed`;
  await api("POST", "/user/repos", { name: "indexed", private: true });
  const label = await api("POST", `${repo}/labels`, { name: "bug", color: "#ff0000" });
  const milestone = await api("POST", `${repo}/milestones`, { title: "Spring" });
  const filed = { assignees: [user], labels: [label.id], milestone: milestone.id };
  await api("POST", `${repo}/issues`, { title: "First crash", ...filed });
  await api("POST", `${repo}/issues`, { title: "Second crash" });
  const vars = { GITEA_URL: url, GITEA_TOKEN: token, GITEA_OWNER: user, GITEA_REPO: "indexed" };
  const workers = await startWorkers({
    only: ["gitea"],
    vars: { ...vars, TOOLMASK_API_KEYS: HOST_KEYS },
  });
  onTestFinished(workers.close);
  const { call } = await connect(workers.url("gitea"), "2.x", { "x-conversation-id": "indexed" });
  const answer = (tool: string, args: object) =>
    expect.poll(async () => (await call(tool, args)).text, { timeout: 30_000, interval: 300 });

  await answer("search_issues", { text: "crash" }).toContain("issues: 2");
  for (const only of [{ assignee: user }, { label: "bug" }, { milestone: "Spring" }])
    await answer("search_issues", { text: "crash", ...only }).toMatch(
      /\|First crash\|.*\nissues: 1$/,
    );
  const filters = [{ column: "assignees", op: "contains", value: user }];
  await answer("list_issues", { search: "crash", filters }).toMatch(
    /\|First crash\|.*\ntotal: 1\b/,
  );
});
