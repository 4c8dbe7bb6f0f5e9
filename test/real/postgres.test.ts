import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { readProject } from "../../cli/project/config.ts";
import { loadWorker } from "../../cli/project/load.ts";
import { callMask, systemArg } from "../../shared/index.ts";
import { explore, postgres, sql } from "../../shared/sql.ts";
import { MANY, MIDDLE, ORDERS, pageQueries } from "../upstreams/sql/deep-page.ts";
import { exploringTests } from "../upstreams/sql/exploring.ts";
import { POSTGRES_FORMS } from "../upstreams/sql/forms.ts";
import { largeTests } from "../upstreams/sql/large.ts";
import { POSTGRES_LISTS, listTests } from "../upstreams/sql/lists.ts";
import { operationTests, TICKET } from "../upstreams/sql/operations.ts";
import { periodTests } from "../upstreams/sql/periods.ts";
import { propertyTest } from "../upstreams/sql/property.ts";
import { relationTests } from "../upstreams/sql/relations.ts";
import { useDatabase } from "../upstreams/sql/setup.ts";
import { storedFormsTest } from "../upstreams/sql/stored-forms.ts";
import { startPostgres } from "../support/postgres.ts";

const checkout = join(import.meta.dirname, "../..");
const shop = ["0001_schema", "0002_sample_data", "0010_products"].map((name) =>
  readFileSync(join(checkout, `examples/shop/migrations/${name}.sql`), "utf8")
    .replaceAll(" STRICT", "")
    .replaceAll("_at TEXT", "_at timestamptz")
    .replaceAll("_on TEXT", "_on date"),
);

const folder = mkdtempSync(join(tmpdir(), "toolmask-hyperdrive-"));
let server: Awaited<ReturnType<typeof startPostgres>>;

const db = useDatabase({
  async config() {
    server = await startPostgres();
    const path = join(folder, "wrangler.toml");
    const config = `compatibility_date = "2026-12-01"
      [env.db]
      name = "db"
      main = ${JSON.stringify(join(checkout, "test/upstreams/sql/fixture/postgres.ts"))}
      hyperdrive = [{ binding = "DB", id = "local", localConnectionString = "${server.url}" }]`;
    writeFileSync(path, config);
    return path;
  },
  query: async (text) => [...(await server.client.unsafe(text))],
  schema: [
    ...shop,
    `CREATE TABLE things (tenant_id text, id bigint, label text, big bigint, price numeric(18, 2), ratio float8,
      flag boolean, day date, at timestamptz, doc jsonb, ref uuid, secret text, PRIMARY KEY (tenant_id, id))`,
    `CREATE TYPE mood AS ENUM ('sad', 'glad');
      CREATE DOMAIN local_time AS timestamp;
      CREATE TABLE tickets (code varchar(5) NOT NULL, mood mood, seats smallint, body text,
        at timestamp DEFAULT now(), day date DEFAULT current_date)`,
    "CREATE TYPE tenant_name AS ENUM ('acme', 'globex')",
    "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM things RETURNING 1'",
  ],
  async close() {
    await server?.close();
    rmSync(folder, { recursive: true });
  },
});

operationTests(db);
exploringTests(db);
relationTests(db, { uuid: "uuid", tenant: "tenant_name" });
periodTests(db);
listTests(db, POSTGRES_LISTS);
propertyTest(db);
storedFormsTest(db, POSTGRES_FORMS);
largeTests(db, (text, times) => `repeat('${text}', ${times})`, "::jsonb");

// At any moment, one of the two has another date than UTC.
test.each(["Pacific/Auckland", "Pacific/Pago_Pago"])(
  "in %s, a column's default stores the same time and day as for any other client",
  async (zone) => {
    await db.query(`DELETE FROM tickets; ALTER ROLE shop SET timezone = '${zone}'`);
    onTestFinished(async () => {
      await db.query("ALTER ROLE shop RESET timezone");
    });
    await db.data("add_ticket", TICKET);
    const [row] = await db.query(`SELECT day = at::date AS same_day,
      abs(extract(epoch FROM at - (now() AT TIME ZONE '${zone}'))) < 600 AS same_time FROM tickets`);
    expect(row).toEqual({ same_day: true, same_time: true });
  },
);

test.each([
  ["58000", /could not be reached.*may have taken effect/],
  ["XX000", /may have taken effect/],
  ["23514", /nothing was changed(?!.*may have)/],
])("SQLSTATE %s during a commit says what is known of the write", async (code, prompt) => {
  await db.query(`CREATE FUNCTION stop() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE SQLSTATE '${code}'; END $$;
    CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON tickets INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION stop()`);
  onTestFinished(async () => {
    await db.query("DROP FUNCTION stop CASCADE");
  });
  expect(await db.error("add_ticket", TICKET)).toMatch(prompt);
});

test("a slow statement is stopped in the server too, and no connection stays open", async () => {
  expect(await db.error("slow")).toContain("did not answer in time");
  const open = `SELECT query FROM pg_stat_activity WHERE pid <> pg_backend_pid()
    AND (query LIKE '%pg_sleep%' OR query IN ('commit', 'rollback'))`;
  await vi.waitFor(async () => expect(await db.query(open)).toEqual([]), 10_000);
});

test("a deep page reads only its own rows, given the indexes that the docs name", async () => {
  await db.query(`INSERT INTO things (tenant_id, id, label, at) SELECT 'acme', i, 'n' || i, to_timestamp(i) FROM ${MANY};
    CREATE INDEX ON things (tenant_id, label COLLATE "C", id);
    CREATE INDEX ON things (tenant_id, at, id);
    ANALYZE things`);
  for (const order of ORDERS) {
    const { text, values } = (await pageQueries(postgres("DB"), order, MIDDLE))[1]!;
    const [row] = await server.client.unsafe(
      `EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ${text}`,
      values,
    );
    const { Plan } = row!["QUERY PLAN"][0];
    expect(Plan["Actual Rows"]).toBe(2);
    // A parent takes two more look-ups for each row.
    const most = "columns" in order ? 30 : 15;
    expect(Plan["Shared Hit Blocks"] + Plan["Shared Read Blocks"], text).toBeLessThan(most);
  }
});

test("the command line can load a Worker with the PostgreSQL driver", async () => {
  const project = readProject(join(folder, "wrangler.toml"));
  const { served } = await loadWorker(project, project.workers[0]!);
  expect(served!.needs).toContainEqual({ kind: "binding", name: "DB" });
});

test("PostgreSQL's own types work in a direct call: a UUID tenant, an enum, float4 and a bare timestamp", async () => {
  const org = crypto.randomUUID();
  await db.query(`CREATE TABLE moods (org uuid, id int, mood mood, score float4, at timestamp);
    INSERT INTO moods VALUES ('${org}', 1, 'sad', 0.1, '2026-01-01 10:00'), ('${org}', 2, 'glad', 0.1, '2026-01-01 11:00')`);
  const columns = { id: "integer", mood: "text", score: "real", at: "timestamp" } as const;
  const find = explore(sql({ name: "db", driver: postgres("DB"), labels: [] }), {
    tenant: { org: systemArg({ header: "x-tenant-id" }) },
    tables: { "public.moods": { description: "Moods.", key: ["id"], columns } },
  }).find(({ name }) => name === "find_rows")!;
  const call = (args: object): Promise<any> =>
    callMask(find, { table: "public.moods", limit: 1, sort: "score", ...args } as never, {
      env: { DB: { connectionString: server.url } },
      headers: { "x-tenant-id": org },
    });
  // The server is in Asia/Kolkata.
  const second = [[2, "glad", 0.1, "2026-01-01T05:30:00Z"]];
  expect((await call({ cursor: (await call({})).next_cursor })).rows).toEqual(second);
  expect((await call({ filters: [{ column: "mood", op: "lt", value: "happy" }] })).rows).toEqual(
    second,
  );
});
