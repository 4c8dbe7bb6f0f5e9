import { expect, test } from "vitest";
import type { Seen } from "../support/upstream.ts";
import { answer, serveShipped } from "./serve.ts";

const jira = serveShipped("jira", (url) => ({
  JIRA_URL: url,
  JIRA_EMAIL: "bot@example.com",
  JIRA_TOKEN: "test-jira-token",
  JIRA_PROJECT: "eng",
}));

async function update(args: object, project = "ENG") {
  const issue = {
    id: "77",
    key: `${project}-5`,
    fields: { project: { key: project }, status: { name: "To Do" } },
  };
  const result = await jira(
    (request, response) => {
      if (request.method !== "GET") return answer(204)(request, response);
      return request.url.endsWith("/transitions")
        ? { transitions: [{ id: "21", to: { name: "In progress" } }] }
        : issue;
    },
    "update_story",
    { story: "ENG-5", ...args },
  );
  const writes = result.seen.filter(({ method }: Seen) => method !== "GET");
  return {
    ...result,
    writes: writes.map(({ method, url, body }: Seen) => [method, url, JSON.parse(body)]),
  };
}

test("the team's words become Jira's requests", async () => {
  const { data, writes } = await update({
    story: "eng-5",
    stage: "building",
    title: "New",
    progress: "[~all] !x.png!",
  });
  expect(data).toEqual({ story: "ENG-5", updated: ["stage", "title", "progress"] });
  expect(writes).toEqual([
    ["POST", "/rest/api/2/issue/77/transitions", { transition: { id: "21" } }],
    ["PUT", "/rest/api/2/issue/77", { fields: { summary: "New" } }],
    ["POST", "/rest/api/2/issue/77/comment", { body: "{noformat}\n[~all] !x.png!\n{noformat}" }],
  ]);
});

test.each(["OPS-5", "ENGX-5", "XENG-5", "ENG-OPS-5", "10002", "ENG-5/../OPS-5", "ENG-5,OPS-5"])(
  "%s is out of reach",
  async (story) => {
    expect(await update({ story, title: "New" })).toMatchObject({ isError: true, seen: [] });
  },
);

test("an issue that was moved to another project is out of reach under its old key", async () => {
  const result = await update({ title: "New" }, "OPS");
  expect(result).toMatchObject({
    isError: true,
    writes: [],
    text: expect.stringContaining("no story ENG-5"),
  });
  expect(result.text).not.toContain("OPS");
});

test("a stage that the workflow forbids changes nothing, and the model learns the open ones", async () => {
  const result = await update({ stage: "shipped", title: "New" });
  expect(result).toMatchObject({
    isError: true,
    writes: [],
    text: expect.stringContaining("within reach: building."),
  });
});

test("a story that is already at the stage needs no transition", async () => {
  expect(await update({ stage: "backlog" })).toMatchObject({
    data: { story: "ENG-5" },
    writes: [],
  });
});

test.each([{}, { progress: "a {NoFormat} [~all]" }])(
  "%j is refused before any request",
  async (args) => {
    expect(await update(args)).toMatchObject({ isError: true, seen: [] });
  },
);

test.each([
  [404, "AUTHENTICATED_FAILED", /credential \(JIRA_EMAIL and JIRA_TOKEN\)/],
  [200, "OUT, AUTHENTICATION_DENIED", /credential \(JIRA_EMAIL and JIRA_TOKEN\)/],
  [404, "OK", /no story ENG-5/],
])("a %i whose login reason is %s", async (status, reason, prompt) => {
  const result = await jira(
    (_, response) => response.writeHead(status, { "x-seraph-loginreason": reason }).end("{}"),
    "update_story",
    { story: "ENG-5", title: "New" },
  );
  expect(result).toMatchObject({ isError: true, text: expect.stringMatching(prompt) });
});
