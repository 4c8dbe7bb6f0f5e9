import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readFiles } from "../../cli/registry/files.ts";
import { tempProject } from "../cli/project.ts";
import { block } from "../support/in-process.ts";
import { startUpstream } from "../support/upstream.ts";
import { useGateway } from "./setup.ts";

const issues = ["ann", "bob", "ann"].map((login, at) => ({
  number: at + 1,
  user: { login, email: "TRIMMED" },
}));
const tracker = await startUpstream(({ body }, response) => {
  const { id, method, params } = JSON.parse(body || "{}");
  if (method !== "initialize" && method !== "tools/call")
    return response.writeHead(id === undefined ? 202 : 400).end();
  const serverInfo = { name: "tracker", version: "1" };
  const end = params.arguments?.page * 2;
  const result =
    method === "initialize"
      ? { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo }
      : { content: [block(issues.slice(end - 2, end))] };
  return { jsonrpc: "2.0", id, result };
});
const world = useGateway({
  config: join(import.meta.dirname, "collection/wrangler.toml"),
  vars: { TRACKER_URL: tracker.url },
});
afterAll(() => tracker.close());

const stored = (more = {}) => ({
  kind: "collection",
  base: "list_issues@1.0.0",
  spec: {
    name: "find",
    description: "The shop's issues.",
    arguments: { repo: { fixed: "shop" } },
    pages: { by: "page", argument: "page" },
    columns: { number: "integer", author: { from: "user.login" }, email: { from: "user.email" } },
    ...more,
  },
});
async function page(path: string, form?: Record<string, string>) {
  const response = await fetch(`${world.base}/registry/api/pages/${path}`, {
    headers: { authorization: "Bearer editor" },
    ...(form && { method: "POST", body: new URLSearchParams(form) }),
  });
  return response.text();
}
const definitionOf = async (ref: string) =>
  (await world.ok("reader", "GET", `/versions/${ref}`)).definition;

beforeAll(() => world.ok("editor", "PUT", "/versions/find@1.0.0", { definition: stored() }));

test("an agent queries a stored collection over a pinned tool, within what the base returns", async () => {
  await world.publish("triage", { tools: [{ use: "find@1.0.0" }] });
  const { call } = await world.agent("triage");
  expect((await call("find", {})).text).toBe(
    "|number|author|email|\n|-|-|-|\n|1|ann||\n|2|bob||\n|3|ann||\ntotal: 3",
  );
  expect((await call("find", { group_by: ["author"] })).text).toContain("|ann|2|\n|bob|1|");
  const tool = stored({ arguments: { repo: { fixed: "payroll" } } });
  expect((await world.ok("editor", "POST", "/try", { tool })).result.isError).toBe(true);
  expect(tracker.seen.map(({ body }) => body).join()).not.toContain("payroll");
  expect(await world.ok("reader", "GET", "/graph")).toContainEqual(
    expect.objectContaining({ id: "mask:find@1.0.0", uses: ["mask:list_issues@1.0.0"] }),
  );
});

test.each([
  [{ limits: { pages: 41 } }, "`limits.pages` can be at most 40"],
  [{ limit: { max: 1001 } }, "`limit.max` can be at most 1000"],
  [{ arguments: {} }, 'requires the argument "repo"'],
  [{ pages: { by: "page", argument: "pgae" } }, 'has no argument "pgae"'],
])("the registry refuses %j", async (more, message) => {
  const { body } = await world.api("editor", "PUT", "/versions/bad@1.0.0", {
    definition: stored(more),
  });
  expect(body.error.message).toContain(message);
});

test("it is read from a file, exported and imported", async () => {
  const dir = tempProject({ "specs/find@1.0.0.json": JSON.stringify(stored()) });
  expect(readFiles(dir).specs.get("find@1.0.0")).toEqual(stored());
  const exported = await world.ok("reader", "GET", "/export");
  const version = exported.versions.find(({ ref }: any) => ref === "find@1.0.0");
  expect(version.contract).toMatchObject({ effect: "read", labels: ["private"] });
  const copy = { ...exported, versions: [{ ...version, ref: "find@1.0.1" }], revisions: [] };
  expect(await world.ok("editor", "POST", "/import", copy)).toEqual([
    { name: "find@1.0.1", status: "stored" },
  ]);
  expect(await definitionOf("find@1.0.1")).toEqual(stored());
});

test("the workbench shows and tries it", async () => {
  expect(await page("tools")).toContain("collection");
  expect(await page("tools/find@1.0.0")).toMatch(/Base.*list_issues@1\.0\.0.*user\.login/s);
  expect(await page("tools/find@1.0.0/try", { "argument:group_by": '["author"]' })).toContain(
    "|ann|2|",
  );
});

test("the workbench's form keeps the options that it has no control for", async () => {
  const shape = {
    pick: ["[].number", "[].user.login"],
    rename: { "user.login": "author" },
    constants: { kind: "issue" },
    show: ["number"],
  };
  await world.narrow("brief@1.0.0", { name: "brief", ...shape }, "list_issues@1.0.0");
  const form = JSON.parse(await page("tools/brief@1.0.0/edit")).page;
  const others = /name="others"[^>]*>(.*?)<\/textarea/s.exec(form)![1]!.replaceAll("&quot;", '"');
  await page("tools/brief@1.0.0/edit", {
    name: "brief",
    description: "Issues in brief.",
    argument: "repo",
    ref: "2.0.0",
    others,
  });
  expect((await definitionOf("brief@2.0.0")).spec).toMatchObject(shape);
});

test("the argument for fields can be tried, and is not offered for editing", async () => {
  const tried = await page("tools/numbers@1.0.0/try", {
    "argument:repo": "shop",
    "argument:page": "1",
    "argument:fields": '["login"]',
  });
  expect(tried).toContain("bob");
  const form = await page("tools/numbers@1.0.0/edit");
  expect([form.includes("name:repo"), form.includes("name:fields")]).toEqual([true, false]);
});
