import { join } from "node:path";
import * as v from "valibot";
import { expect, onTestFinished, test } from "vitest";
import { bundle } from "../../../cli/project/bundle.ts";
import { findWorker, readProject } from "../../../cli/project/config.ts";
import { playwright } from "../../../masks/playwright/upstream.ts";
import { cacheFor, defineMask, fn, http, systemArg } from "../../../shared/index.ts";
import { d1, explore, postgres, sql } from "../../../shared/sql.ts";
import { connect, HOST_KEYS } from "../../support/clients.ts";
import { served } from "../../support/in-process.ts";
import { startWorkers } from "../../support/workers.ts";

const tenant = systemArg({ header: "x-tenant-id" });
const databases = [d1("DB"), postgres("DB")].map((driver) =>
  sql({ name: "db", driver, system: { tenant }, labels: [] }),
);
const db = databases[0]!;
const row = { id: "text" } as const;

test.each([
  ["http", () => http({ name: "api", baseUrl: "https://api.invalid", labels: [] }).post("/x", {})],
  ["fn", () => fn({ name: "save", effect: "write", labels: [], run: () => 1 })],
  ["mcp", () => playwright.tools.browser_click],
  ["sql", () => db.write("DELETE FROM t WHERE a = :tenant", { maxRows: 1 })],
])("a read-only mask cannot use a %s writer, even through another mask", (_, writer) => {
  const mask = (use: any, effect?: "read") =>
    defineMask({
      name: "m",
      version: "1.0.0",
      description: "d",
      input: v.object({}),
      output: v.object({}),
      uses: { use },
      effect,
    }).run(() => ({}));
  const writing = mask(writer());
  expect(() => mask(writer(), "read")).toThrow("which writes");
  expect(() => mask(writing, "read")).toThrow("which writes");
});

test.each([
  ["read", "DELETE FROM t WHERE a = :tenant", "must be a SELECT"],
  ["read", "SELECT :tenant; COMMIT; DELETE FROM t", "one statement"],
  ["read", "SELECT id FROM t", "does not use :tenant"],
  ["read", "SELECT ':tenant' -- :tenant", "does not use :tenant"],
  ["read", "SELECT :tenant, :id", ":id is in neither"],
  ["read", "SELECT :tenant, $1", "as :name"],
  ["write", "INSERT /* */ OR REPLACE INTO t VALUES (:tenant)", "OR REPLACE"],
  ["write", "WITH x AS (DELETE FROM t) UPDATE t SET a = :tenant", "must start with"],
  ["write", "DELETE FROM t WHERE a = :tenant RETURNING id", "use `row`"],
] as const)("%s of %s is refused at construction", (method, text, problem) => {
  for (const each of databases)
    expect(() => each[method](text, { row, maxRows: 1 })).toThrow(problem);
});

test("a write needs a limit, and a parameter cannot stand in for a system argument", () => {
  expect(() => db.write("DELETE FROM t WHERE a = :tenant", {} as never)).toThrow("maxRows");
  expect(() => db.read("SELECT :tenant", { row, params: { tenant: "text" } })).toThrow("in both");
});

test("a read with a cache asks once for each input, and a write cannot have one", async () => {
  let reads = 0;
  const driver = { ...d1("DB"), read: async () => [[++reads]] };
  const cache = cacheFor(60_000);
  const get = sql({ name: "db", driver, labels: [] }).read("SELECT :id AS id", {
    params: row,
    row,
    cache,
  });
  const Id = v.object({ id: v.string() });
  const mask = defineMask({
    name: "get",
    version: "1.0.0",
    description: "Get.",
    input: Id,
    output: Id,
    uses: { get },
  }).run(async ({ input, call }) => (await call.get(input))[0]!);
  const { call } = await served([mask], { DB: {} });
  const answers = [];
  for (const id of ["a", "a", "b"]) answers.push((await call("get", { id })).data.id);
  expect(answers).toEqual(["1", "1", "2"]);
  expect(() => db.write("DELETE FROM t WHERE a = :tenant", { maxRows: 1, cache } as never)).toThrow(
    "cannot have `cache`",
  );
});

test("explore needs a tenant, and a key and a search that the model may see", () => {
  const t = { description: "d", key: ["id"], columns: row };
  expect(() => explore(db, { tables: { t } } as never)).toThrow("set `tenant`");
  for (const hidden of [{ key: ["secret"] }, { search: ["secret"] }])
    expect(() => explore(db, { tenant: {}, tables: { t: { ...t, ...hidden } } })).toThrow(
      "give it away",
    );
  const masks = explore(db, { tenant: { tenant }, tables: { t } });
  expect(masks.map(({ effect }) => effect)).toEqual(Array(5).fill("read"));
});

test.each([
  [{ relations: { up: { table: "hidden", by: ["id"] } } }, "must be in `tables`"],
  [{ relations: { up: { table: "t", by: ["secret"] } } }, "give it away"],
  [{ relations: { up: { table: "t", by: ["name"] } } }, "the key of t (id: integer)"],
  [{ relations: { up: { table: "t", by: ["id", "id"] } } }, "the key of t (id: integer)"],
  [{ relations: { "u`p": { table: "t", by: ["id"] } } }, "is not a table's or a column's name"],
  [{ tenant: "tenant_id" }, "the name of a relation"],
  [{ tenant: "up", relations: { up: { table: "t", by: ["id"] } } }, "leads back to this table"],
  [{ columns: { id: "integer[]" } }, "none nullable, a list or JSON"],
  [{ columns: { id: "integer", docs: "json[]" } }, "Any but json takes []"],
])("explore refuses %j", (options, message) => {
  const t = { description: "d", key: ["id"], columns: { id: "integer", name: "text" }, ...options };
  expect(() => explore(db, { tenant: {}, tables: { t } } as never)).toThrow(message);
});

test("a D1 Worker holds no PostgreSQL driver, and one that does not explore none of that code", async () => {
  const project = readProject(join(import.meta.dirname, "../../../wrangler.toml"));
  const code = async (name: string) =>
    (await bundle(project.root, findWorker(project, name), { minify: false })).code;
  expect(await code("shop-explore")).toContain("compose/explore/");
  expect(await code("shop-explore")).not.toMatch(/node_modules\/postgres\/|cloudflare:sockets/);
  expect(await code("shop-ops")).not.toMatch(/node_modules\/postgres\/|compose\/explore\//);
});

test("the shop's Workers share one database, migrated once", async () => {
  const only = ["shop-ops", "shop-explore", "customers"];
  const workers = await startWorkers({
    only,
    vars: { TOOLMASK_API_KEYS: JSON.stringify(HOST_KEYS) },
  });
  onTestFinished(workers.close);
  const headers = { "x-tenant-id": "acme", "x-conversation-id": crypto.randomUUID() };
  const [ops, explorer, api] = await Promise.all(
    only.map((name) => connect(workers.url(name), "2.x", headers)),
  );
  await ops!.call("update_payment_plan", { customer_id: "c1", plan: "annual" });
  const { data } = await explorer!.call("find_rows", {
    table: "customers",
    columns: ["payment_plan"],
  });
  expect(data.rows.flat()).toEqual(["annual", "annual", "quarterly", "monthly"]);
  expect((await api!.call("list_customers")).text).toContain("\n|c1|US|annual|\n");
});
