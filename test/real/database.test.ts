import { globSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { format } from "oxfmt";
import postgres from "postgres";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startToolmask, tempProject, toolmask, write } from "../cli/project.ts";
import { startPostgres } from "../support/postgres.ts";
import { installClients, startChat } from "./clients/run-client.ts";

const PASSWORD = "s3cr#t/@ $HOME'pw";
const ACME = ["-H", "x-tenant-id: acme"];
const DRAFT = "masks/store/explore.ts";

let server: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => void (server = await startPostgres()));
beforeAll(installClients, 900_000);
afterAll(() => server.close());

/** Makes a database, and gives its URL for a role. */
async function database(name: string, schema: string) {
  await server.client.unsafe(`CREATE DATABASE ${name}`);
  const urlFor = (role: string) =>
    `postgres://${role}:${encodeURIComponent(PASSWORD)}@${new URL(server.url).host}/${name}`;
  const client = postgres(urlFor("shop"), { max: 1 });
  await client.unsafe(schema).finally(() => client.end());
  return urlFor;
}

let store: string;
beforeAll(async () => {
  const schema = readFileSync(join(import.meta.dirname, "database/schema.sql"), "utf8");
  store = (await database("store", schema))("shop");
});

async function succeeds(root: string, ...args: string[]) {
  const { code, stdout, stderr } = await toolmask(root, args);
  expect(code, stdout + stderr).toBe(0);
  return stdout + stderr;
}

const read = (root: string, file: string) => readFileSync(join(root, file), "utf8");

test(
  "from an empty folder, a real client answers a question that needs two tables",
  { timeout: 300_000 },
  async () => {
    const root = tempProject({});
    const report = await succeeds(root, "import", store);
    await expect(`${report}\n${read(root, DRAFT)}`).toMatchFileSnapshot("database/store.txt");
    expect((await format(DRAFT, read(root, DRAFT))).code).toBe(read(root, DRAFT));
    const files = readdirSync(root).flatMap((name) =>
      name === "node_modules" ? [] : [name, ...globSync(`${name}/**/*`, { cwd: root })],
    );
    const holders = files.filter(
      (file) => statSync(join(root, file)).isFile() && read(root, file).includes("s3cr"),
    );
    expect(holders).toEqual([".dev.vars"]);
    expect(read(root, ".gitignore")).toContain(".dev.vars*");
    expect(await succeeds(root, "check", "--live", "--strict")).toContain(
      "Errors: 0. Warnings: 0.",
    );

    const dev = startToolmask(root, ["dev", "--port", "0"]);
    const [url] = await dev.until(/http:\S+/);
    await dev.until(/Ready/);
    await succeeds(root, "connect", "store", "--client", "codex", "--write", ...ACME);
    const env = { TOOLMASK_KEY: read(root, ".toolmask/local-key").trim() };
    const chat = await startChat("codex", { root, servers: ["store"], reach: [url], env });
    expect(await chat.call("describe_table", { table: "orders" })).toContain("customer.<column>");
    const sum = (column: string) => [{ fn: "sum", column }];
    expect(
      await chat.call("aggregate", {
        table: "orders",
        group_by: ["customer.plan"],
        measures: sum("total"),
      }),
    ).toContain('[["pro","120.30"],["free","5.00"]]');
    expect(
      await chat.call("aggregate", {
        table: "order_lines",
        group_by: ["order.customer.name"],
        measures: sum("quantity"),
      }),
    ).toMatch(/\[\["Corner Cafe","?5"?\],\["Harbour Books","?1"?\]\]/);
    expect(await chat.call("find_rows", { table: "customers", columns: ["email"] })).not.toContain(
      "@",
    );
    expect(await chat.end()).toMatchObject({ code: 0 });

    for (const flags of [[], ["--stdio"]]) {
      await succeeds(
        root,
        "connect",
        "store",
        "--client",
        "claude-code",
        "--write",
        ...flags,
        ...ACME,
      );
      const next = await startChat("claude-code", { root, servers: ["store"], reach: [url], env });
      const question = { table: "orders", group_by: ["customer.plan", "month(placed_at)"] };
      expect(await next.call("aggregate", question), flags.join()).toContain('["free","2026-02",');
      expect(await next.end()).toMatchObject({ code: 0 });
    }
    expect(JSON.stringify(dev.seen)).not.toContain("s3cr");
  },
);

test(
  "every kind of table can be read and searched as it is drafted",
  { timeout: 300_000 },
  async () => {
    const root = tempProject({});
    const wider =
      "--tables *,billing.*,big_orders --shared countries --key events=at --add customers.profile";
    await succeeds(root, "import", store, ...wider.split(" "));
    await succeeds(root, "check", "--live");
    const dev = startToolmask(root, ["dev", "--port", "0"]);
    await dev.until(/Ready/);
    const call = async (tool: string, input: object) => {
      const { code, stdout, stderr } = await toolmask(root, [
        "call",
        "store",
        tool,
        JSON.stringify(input),
        ...ACME,
      ]);
      expect(code, stdout + stderr).toBe(0);
      expect(stdout).not.toMatch(/hidden|globex/i);
      return JSON.parse(stdout.split("\n")[0]!);
    };
    const counts: Record<string, number> = {};
    for (const { name } of (await call("list_tables", {})).tables)
      counts[name] = (await call("find_rows", { table: name })).rows.length;
    expect(counts).toEqual({
      "Gift Cards": 1,
      big_orders: 1,
      "billing.invoices": 1,
      countries: 1,
      customers: 2,
      events: 1,
      order_lines: 3,
      orders: 3,
      tenants: 1,
    });
    const columns = ["sizes", "profile", "country.name"];
    expect(await call("search_text", { table: "customers", text: "pro", columns })).toMatchObject({
      rows: [[["S", "M"], null, "New Zealand"]],
    });
    const search = { table: "orders", text: "days", breadth: "wide", columns: ["id"] };
    expect((await call("search_text", search)).rows).toEqual([["9007199254740993"]]);
  },
);

test("check --live names what the database lacks", { timeout: 120_000 }, async () => {
  const root = tempProject({});
  await succeeds(root, "import", store);
  const edits = [
    ['quantity: "integer"', 'quantty: "integer"'],
    ['placed_at: "timestamp"', 'placed_at: "date"'],
    ['"decimal(2)"', '"decimal(1)"'],
    ['tags: "text[]?"', 'tags: "text[]"'],
    ['key: ["order_id", "line"]', 'key: ["line"]'],
    ["{ tenantId: tenant }", "{ tenantid: tenant }"],
    ["    tenants: {", "    tenant: {"],
    [
      'key: ["id"],\n      // Left out: email',
      'key: ["id"],\n      tenant: {},\n      // Left out: email',
    ],
  ] as const;
  write(root, {
    [DRAFT]: edits.reduce((text, [from, to]) => text.replace(from, to), read(root, DRAFT)),
    "workers/store.ts": `import { defineMask, serve } from "toolmask";
import * as v from "valibot";
import { database, exploreStore } from "../${DRAFT}";
const where = "WHERE tenant_id = :tenant AND id = :id";
const params = { id: "integer" };
const uses = {
  good: database.read("SELECT name FROM customers " + where, { params, row: { name: "text" } }),
  bad: database.read("SELECT name FROM customers " + where, { params, row: { nick: "text" } }),
  remove: database.write("DELETE FROM customers " + where, { params, maxRows: 1 }),
  rename: database.write("UPDATE customers SET title = 'x' " + where, { params, maxRows: 1 }),
};
const none = v.object({});
const tidy = defineMask({ name: "tidy", version: "1.0.0", description: "Tidies.", input: none, output: none, uses }).run(() => ({}));
export default serve({ name: "store", masks: [...exploreStore, tidy], usage: usage() });
import { usage } from "toolmask/usage";
export { UsageObject } from "toolmask/usage";`,
  });
  await succeeds(root, "check");
  const { code, stdout } = await toolmask(root, ["check", "--live"]);
  expect(code).toBe(1);
  await expect(stdout.split("\n\n")[1]).toMatchFileSnapshot("database/findings.txt");
});

test("it needs no right to any row, and leaves out what the role cannot read", async () => {
  const urlFor = await database(
    "narrow",
    `CREATE TABLE notes (id int PRIMARY KEY, title text, body text);
     CREATE TABLE drafts (id int PRIMARY KEY);
     CREATE TABLE diaries (id int PRIMARY KEY, user_id int NOT NULL);
     ALTER TABLE diaries ENABLE ROW LEVEL SECURITY;
     CREATE ROLE reader LOGIN;
     GRANT SELECT (id, title) ON notes TO reader;
     GRANT SELECT ON diaries TO reader;`,
  );
  const root = tempProject({});
  const printed = await succeeds(root, "import", urlFor("reader"), "--print");
  expect(printed).toContain("Drafted notes.");
  expect(printed).toContain("notes.body: not readable by this role.");
  expect(printed).toContain("diaries: under row-level security, which this role may bypass.");
  expect(readdirSync(root)).toEqual(["node_modules"]);
});

test("among hundreds of tables, the user chooses", async () => {
  const tables = Array.from(
    { length: 400 },
    (_, at) => `CREATE TABLE t${at} (id int PRIMARY KEY);`,
  );
  const url = (await database("wide", tables.join("")))("shop");
  const root = tempProject({});
  const refused = await toolmask(root, ["import", url]);
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Choose among the 400 tables"),
  });
  expect((await succeeds(root, "import", url, "--list")).trim().split("\n")).toHaveLength(400);
  expect(readdirSync(root)).toEqual(["node_modules"]);
  expect(await succeeds(root, "import", url, "--tables", "T7,t39*")).toContain(
    "Drafted t39, t390,",
  );
});

test("a failure names its cause, and never the password", async () => {
  const root = tempProject({});
  const debug = { TOOLMASK_DEBUG: "1" };
  const absent = await toolmask(root, ["import", `${store}_absent`], debug);
  expect(absent.stderr).toContain('database "store_absent" does not exist');
  expect(absent.stderr).not.toContain("s3cr");

  await succeeds(root, "import", store);
  write(root, { ".dev.vars": "" });
  for (const command of [
    ["check", "--live"],
    ["call", "store", "list_tables"],
  ]) {
    const { code, stdout, stderr } = await toolmask(root, command);
    expect(code).toBe(1);
    expect(stdout + stderr).toContain(
      "Put CLOUDFLARE_HYPERDRIVE_LOCAL_CONNECTION_STRING_STORE_DB=",
    );
  }
});
