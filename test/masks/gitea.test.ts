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
  expect(text).toMatch(/\nFrom now on tools that send data out are closed.*$/);
  expect(text.split("\n").slice(2, -1)).toEqual([3, 2, 1].map((n) => `|${n}|Task ${n}|open|a, b|`));
});

test("list_issues stops on a server whose pages never end", async () => {
  const { text, seen } = await gitea(
    (_, response) => response.setHeader("link", '<?page=2>; rel="next"').end("[]"),
    "list_issues",
    {},
  );
  expect(seen).toHaveLength(20);
  expect(text).toContain("There are more.");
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
