import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { answer, serveShipped } from "../masks/serve.ts";
import { CLIENTS } from "../support/clients.ts";
import type { Handler } from "../support/upstream.ts";

const body = (name: string) =>
  JSON.parse(
    readFileSync(new URL(`../../../shared/data/jira/${name}.json`, import.meta.url), "utf8"),
  );
const vars = (url: string) => ({
  JIRA_URL: url,
  JIRA_EMAIL: "bot@example.com",
  JIRA_TOKEN: "test-jira-token",
  JIRA_PROJECT: "SAMPLEPROJECT",
});
const jira = serveShipped("jira", (url) => ({
  ...vars(url),
  JIRA_STATUSES: { backlog: "Open", in_review: "Reviewable" },
}));
const reads = serveShipped("jira-read", vars);

describe.each(CLIENTS)("Jira's recordings through the %s client", (version) => {
  const update = (args: object, write: Handler) =>
    jira(
      (request, response) =>
        request.method === "GET"
          ? body(request.url.endsWith("/transitions") ? "v2-transitions" : "v2-issue")
          : write(request, response),
      "update_story",
      { story: "SAMPLEPROJECT-1", ...args },
      version,
    );

  test("a stage becomes the transition that leads to its status", async () => {
    const { data, seen } = await update({ stage: "in_review" }, answer(204));
    expect(data).toEqual({ story: "SAMPLEPROJECT-1", updated: ["stage"] });
    expect(seen.at(-1)).toMatchObject({
      method: "POST",
      url: "/rest/api/2/issue/10002/transitions",
      body: '{"transition":{"id":"41"}}',
    });
  });

  test("a story is read", async () => {
    const story = { story: "SAMPLEPROJECT-1" };
    const { fields } = body("v2-issue");
    expect((await reads(() => body("v2-issue"), "read_story", story, version)).data).toMatchObject({
      title: fields.summary,
      status: fields.status.name,
      comments: fields.comment.comments.map((one: any) => ({ text: one.body })),
    });
  });

  test("every column of a search's rows is read", async () => {
    const columns =
      "story title status type priority assignee reporter labels created updated resolved due".split(
        " ",
      );
    const { text } = await reads(() => body("v2-search"), "list_stories", { columns }, version);
    expect(text).toContain(
      "|SAMPLEPROJECT-13|blarg from in example.rb|Open|Task|Major|admin|admin||2011-12-15T02:35:06Z|2011-12-15T02:35:06Z|||",
    );
    expect(text).toMatch(/\ntotal: 11\nEvery tool of this server still works/);
  });

  test("the model reads why Jira refused a field", async () => {
    const result = await update({ title: "New" }, answer(400, body("v2-error-invalid-field")));
    expect(result.isError).toBe(true);
    expect(result.text).toContain("is not valid for this operation");
  });
});
