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
const tried = async (tool: string, args: object): Promise<string> =>
  (await world.ok("editor", "POST", "/try", { tool, arguments: args })).result.content[0].text;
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

test("it is listed and tried", async () => {
  expect(await world.ok("reader", "GET", "/versions")).toContainEqual(
    expect.objectContaining({ ref: "find@1.0.0", definition: stored() }),
  );
  expect(await tried("find@1.0.0", { group_by: ["author"] })).toContain("|ann|2|");
});

test("the argument for fields can be tried, and is marked as not for editing", async () => {
  const args = { repo: "shop", page: 1, fields: ["login"] };
  expect(await tried("numbers@1.0.0", args)).toContain("bob");
  const { contract } = await world.ok("reader", "GET", "/versions/numbers@1.0.0");
  expect(contract.fieldsArgument).toBe("fields");
});
