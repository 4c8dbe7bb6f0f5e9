import { expect, test } from "vitest";
import type { Seen } from "../support/upstream.ts";
import { serveShipped } from "./serve.ts";

const vars = (url: string) => ({
  JIRA_URL: url,
  JIRA_EMAIL: "bot@example.com",
  JIRA_TOKEN: "test-jira-token",
  JIRA_PROJECT: "eng",
});
const jira = serveShipped("jira-read", vars);
const reviewer = serveShipped("spec-reviewer", vars);
const queryOf = ({ url }: Seen) => Object.fromEntries(new URLSearchParams(url.split("?")[1]));

const story = (project = "ENG") => ({
  fields: {
    project: { key: project },
    summary: "Save a budget",
    description: "The button saves.",
    status: { name: "In Review" },
    assignee: { displayName: "Ann", emailAddress: "ann@example.com" },
    reporter: null,
    labels: ["ui"],
    comment: { total: 2, comments: [{ author: { displayName: "Bob" }, body: "And undo." }] },
  },
});

test.each([
  ["jira-read", jira],
  ["spec-reviewer", reviewer],
])("%s reads a story, which closes the tools that send data out", async (_, call) => {
  expect((await call(() => story(), "read_story", { story: "eng-5" })).data).toEqual({
    title: "Save a budget",
    status: "In Review",
    assignee: "Ann",
    labels: ["ui"],
    text: "The button saves.",
    comments: [{ author: "Bob", text: "And undo." }],
    note: expect.stringMatching(/1 of the 2 comments[^]*may now be refused/),
  });
});

test("a story of another project is out of reach, under its old key too", async () => {
  expect(await jira(() => story("OPS"), "read_story", { story: "OPS-5" })).toMatchObject({
    isError: true,
    seen: [],
  });
  const moved = await jira(() => story("OPS"), "read_story", { story: "ENG-5" });
  expect(moved.text).toMatch(/^There is no story ENG-5 in this project/);
});

test("list_stories counts across Jira's pages", async () => {
  const by = (key: string, displayName: string) => ({ key, fields: { assignee: { displayName } } });
  const { text, seen } = await jira(
    (request) =>
      queryOf(request).nextPageToken === "t2"
        ? { isLast: true, issues: [by("ENG-1", "Ann")] }
        : { isLast: false, nextPageToken: "t2", issues: [by("ENG-3", "Ann"), by("ENG-2", "Bob")] },
    "list_stories",
    { group_by: ["assignee"] },
  );
  expect(text).toContain("|Ann|2|\n|Bob|1|\ngroups: 2, from rows: 3");
  expect(seen.map((request: Seen) => queryOf(request).jql)).toEqual(
    Array(2).fill('project = "ENG" ORDER BY created DESC'),
  );
});

test("the model's text stays text in the JQL", async () => {
  const { seen } = await jira(() => ({ issues: [] }), "list_stories", {
    search: 'Café" OR project = "OPS',
    filters: [{ column: "status", op: "eq", value: 'Won\'t "do" \\' }],
    sort: "updated",
  });
  expect(queryOf(seen[0]!).jql).toBe(
    String.raw`project = "ENG" AND status = "Won't \"do\" \\" AND text ~ "café or project ops" ORDER BY updated ASC`,
  );
});

test("a search with no word in it is refused, since it would match every story", async () => {
  expect(await jira(() => ({ issues: [] }), "list_stories", { search: "???" })).toMatchObject({
    text: expect.stringContaining("Search for a word"),
    seen: [],
  });
});
