import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { CLIENTS, connect, HOST_KEYS } from "../support/clients.ts";
import { startGitea } from "../support/gitea.ts";
import type { Gitea } from "../support/gitea.ts";
import { startWorkers } from "../support/workers.ts";

// More than Gitea's page of 50.
const COUNT = 60;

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
}, 600_000);
afterAll(() => gitea.close());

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
    const lines = async (args: object) =>
      (await call("list_issues", args)).text.split("\n").slice(2);
    expect(await lines({ limit: 200 })).toEqual([...rows, expect.stringContaining("are closed")]);
    expect(await lines({ limit: rows.length })).toEqual(rows);
    expect(await lines({ limit: 55 })).toEqual([
      ...rows.slice(0, 55),
      expect.stringContaining("There are more."),
    ]);
    expect(await lines({})).toEqual([
      ...rows.slice(0, 30),
      expect.stringContaining("There are more."),
    ]);
    expect(await lines({ state: "closed" })).toEqual(["|1|Task 1|closed||"]);
    expect(await lines({ search: "Task 42" })).toEqual(["|42|Task 42|open||"]);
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
      text: "On start.",
      comments: [{ author: gitea.user, text: "Here too." }],
      note: expect.stringContaining("tools that send data out are closed"),
    });
    const { data } = await call("comment_on_issue", { number: 1, text: "Fixed. ![x](x.png)" });
    const [, stored] = await gitea.api("GET", `${issues}/1/comments`);
    expect(stored.body).toBe("```text\nFixed. ![x](x.png)\n```");
    expect(data).toEqual({ url: stored.html_url });
    expect((await call("read_issue", { number: 2 })).text).toContain("no such issue");

    await gitea.api("PATCH", `/repos/${gitea.user}/${name}`, { private: false });
    expect((await call("comment_on_issue", { number: 1, text: "More." })).text).toContain(
      "is public",
    );
    expect(await gitea.api("GET", `${issues}/1/comments`)).toHaveLength(2);
  });

  test("create_issue opens one, and its details stay text", async () => {
    const call = await open(version);
    const title = "Größe | ".padEnd(255, "é");
    const details = "```\n![x](x.png) <img src=y.png> @tester";
    const { data } = await call("create_issue", { title, details });
    expect(data).toEqual({ number: 1, url: `${gitea.url}/${gitea.user}/${version}/issues/1` });

    const stored = await gitea.api("GET", `/repos/${gitea.user}/${version}/issues/1`);
    expect(stored.title).toBe(title);
    expect(stored.body).toContain(details);
    const html = (text: string) => gitea.api("POST", "/markdown", { text, mode: "comment" });
    expect(await html(details.slice(4))).toContain("<img");
    expect(await html(stored.body)).not.toMatch(/<(img|a)\b/);
    expect((await call("list_issues")).text).toContain("|1|Größe \\| é");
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
