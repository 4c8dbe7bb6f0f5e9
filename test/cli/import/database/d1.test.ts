import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempProject, toolmask, write } from "../../project.ts";

const DRAFT = "masks/desk/explore.ts";

const SCHEMA = `CREATE TABLE Teams (id TEXT PRIMARY KEY, name VARCHAR(40) NOT NULL);
CREATE TABLE tickets (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  team_id TEXT NOT NULL REFERENCES teams,
  status TEXT NOT NULL CHECK ("status" IN ('open', 'won''t fix')),
  urgent BOOLEAN NOT NULL DEFAULT 0,
  fee DECIMAL(8, 2),
  opened_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
  seen_at DATETIME DEFAULT (unixepoch()),
  closed_at DATETIME,
  due_on TEXT,
  anything,
  doubled INT GENERATED ALWAYS AS (id * 2),
  reporter_email TEXT,
  scan BLOB
);
CREATE TABLE replies (ticket_id INTEGER REFERENCES TICKETS(ID) ON DELETE CASCADE, body TEXT);
CREATE TABLE labels (team_id TEXT, name TEXT, ticket_id INT, PRIMARY KEY (team_id, name)) WITHOUT ROWID;
CREATE TABLE strays (id INTEGER PRIMARY KEY, gone_id INT NOT NULL REFERENCES gone(id));
CREATE VIRTUAL TABLE ticket_words USING fts5(body);
INSERT INTO teams VALUES ('acme', 'Acme'), ('globex', 'Globex');
INSERT INTO tickets (id, team_id, status, fee, anything) VALUES (1, 'acme', 'open', 2.5, 7), (2, 'globex', 'open', 1, 'x');
INSERT INTO replies VALUES (1, 'First'), (1, 'Second'), (2, 'Hidden');
CREATE VIEW broken AS SELECT * FROM gone;`;

const APP = `// An app of its own, with no toolmask in it yet.
{
  "name": "app",
  "main": "src/index.ts",
  "compatibility_date": "2026-12-01",
  "d1_databases": [{ "binding": "DB", "database_name": "desk", "database_id": "7" }],
}`;

test("a local D1 database is drafted, called and checked", { timeout: 120_000 }, async () => {
  const root = tempProject({ "wrangler.jsonc": APP, "migrations/0001.sql": SCHEMA });
  const imported = await toolmask(root, ["import", "d1:DB"]);
  expect(imported.code, imported.stderr).toBe(0);
  const draft = readFileSync(join(root, DRAFT), "utf8");
  await expect(`${imported.stdout}\n${draft}`).toMatchFileSnapshot("desk.txt");
  expect(existsSync(join(root, ".wrangler/state"))).toBe(false);

  const input = { table: "replies", columns: ["body", "ticket.fee", "ticket.anything"] };
  const called = await toolmask(root, [
    "call",
    "desk",
    "find_rows",
    JSON.stringify(input),
    "-H",
    "x-team-id: acme",
  ]);
  expect(called.stdout, called.stderr).toContain('[["First","2.50","7"],["Second","2.50","7"]]');

  // The first change is to a row that only the stored database has.
  write(root, {
    "migrations/0001.sql": "",
    "migrations/0002.sql":
      "UPDATE tickets SET closed_at = 1767225600; DROP VIEW broken; ALTER TABLE replies DROP body;",
    [DRAFT]: `${draft.replace('due_on: "text?"', 'DUE_ON: "text", rowid: "integer"')}
import { defineMask } from "toolmask";
import * as v from "valibot";
const none = v.object({});
const uses = {
  good: database.write("DELETE FROM tickets WHERE team_id = :tenant AND opened_at < :at", { params: { at: "timestamp" }, maxRows: 5 }),
  bad: database.read("SELECT id FROM tickets WHERE team_id = :tenant", { row: { title: "text" } }),
};
exploreDesk.push(defineMask({ name: "tidy", version: "1.0.0", description: "Tidies.", input: none, output: none, uses }).run(() => ({})));`,
  });
  const checked = await toolmask(root, ["check", "--live", "--json"]);
  expect(checked.code).toBe(1);
  expect(
    JSON.parse(checked.stdout).findings.filter(({ rule }: any) => rule === "database"),
  ).toMatchObject([
    { file: DRAFT, argument: "replies", message: "The database has no column replies.body." },
    {
      message:
        "tickets.closed_at holds a value, stored as integer, that cannot be read as timestamp.",
    },
    { message: "tickets.DUE_ON holds a null." },
    { tool: "tidy", message: "The database refuses a statement: no such column: q.title." },
  ]);

  write(root, {
    "toolmask.toml": '[[check.waive]]\nrule = "database"\nworker = "desk"\nreason = "Soon."',
  });
  expect((await toolmask(root, ["check"])).stdout).not.toContain("stale-setting");
  const again = await toolmask(root, ["import", "d1:desk"]);
  expect(again.stderr).toContain(`${DRAFT} has been edited, so nothing was written.`);
});

test.for([
  [["d1:OTHER"], "has no D1 database OTHER. It has: d1:desk."],
  [["d1:DB", "--operation", "x"], "--operation is not for a database."],
  [["api.yaml", "--tables", "x"], "--tables is only for postgres://"],
  [["host=127.0.0.1 password=hunter2"], "Only PostgreSQL and D1"],
  [["mysql://app:hunter2@127.0.0.1/app"], "Only PostgreSQL and D1"],
  [["cockroachdb://app:hunter2@127.0.0.1/app"], "Only PostgreSQL and D1"],
  [['"postgres://app:hunter2@127.0.0.1/app"'], "Only PostgreSQL and D1"],
  [["psql", "postgres://app:p@ hunter2@127.0.0.1/app"], "too many arguments"],
  [["host=127.0.0.1", "password=hunter2"], "too many arguments"],
  [["--url=postgres://app:hunter2@127.0.0.1/app"], "unknown option"],
] as const)("import %j is refused", async ([args, message]) => {
  const { code, stderr } = await toolmask(tempProject({ "wrangler.jsonc": APP }), [
    "import",
    ...args,
  ]);
  expect(code).not.toBe(0);
  expect(stderr).toContain(message);
  expect(stderr).not.toContain("hunter2");
});
