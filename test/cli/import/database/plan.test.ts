import * as fc from "fast-check";
import { format } from "oxfmt";
import { describe, expect, test } from "vitest";
import type { CatalogTable } from "../../../../cli/database/catalog.ts";
import { allowedBy } from "../../../../cli/database/postgres-types.ts";
import { sqliteType } from "../../../../cli/database/sqlite-types.ts";
import { exploreCode } from "../../../../cli/import/database/code.ts";
import type { DatabaseOptions } from "../../../../cli/import/database/options.ts";
import { planDraft } from "../../../../cli/import/database/plan.ts";
import type { Plan } from "../../../../cli/import/database/plan.ts";
import { postgresUrl } from "../../../../cli/import/database/postgres-url.ts";
import { whySensitive } from "../../../../cli/import/database/sensitive.ts";
import { systemArg } from "../../../../shared/index.ts";
import { d1, explore, sql } from "../../../../shared/sql.ts";

/** A column is `name`, `name?` if it may be null, `name:type`, or `name>table` for a foreign key. */
function table(name: string, spec = "", more: Partial<CatalogTable> = {}): CatalogTable {
  const parts = `id ${spec}`
    .trim()
    .split(" ")
    .map((one) => /^(\w+)(\?)?(?::(\w+))?(?:>(.+))?$/.exec(one)!);
  const [bareName, schema = "public"] = name.split(".").toReversed();
  return {
    name,
    schema,
    bareName: bareName!,
    visible: schema === "public",
    kind: "table",
    unique: [["id"]],
    columns: parts.map(([, name, nullable, type = "text"]) => {
      return { name: name!, type, declared: type, nullable: Boolean(nullable), readable: true };
    }),
    foreignKeys: parts.flatMap(([, name, , , parent]) =>
      parent ? { columns: [name!], table: parent, references: ["id"], cascades: false } : [],
    ),
    ...more,
  };
}

/** Runs the drafted code, and gives the options that it passes to the real `explore()`. */
function run(plan: Plan) {
  const code = exploreCode(plan, { name: "app", worker: "app", driver: "d1", binding: "DB" });
  const body = `${code.replace(/^import .*|^export /gm, "")}; return exploreApp`;
  const spy = (...given: Parameters<typeof explore>) => (explore(...given), given[1]);
  // oxlint-disable-next-line no-implied-eval -- It is the code under test.
  return new Function("systemArg", "d1", "sql", "explore", body)(systemArg, d1, sql, spy);
}

/** For each drafted table, its tenant column or relation. */
async function tenants(tables: CatalogTable[], options: DatabaseOptions = {}) {
  const { tenant, tables: drafted } = run(await planDraft(tables, options));
  const shown = (one: string | object) =>
    typeof one === "string" ? `>${one}` : Object.keys(one).join();
  return Object.fromEntries(
    Object.entries<any>(drafted).map(([name, one]) => [name, shown(one.tenant ?? tenant)]),
  );
}

describe("tenants", () => {
  const tracker = [
    table("orgs"),
    table("users", "org_id>orgs"),
    table("projects", "org_id>orgs"),
    table("task_comments", "author_id>users task_id>tasks"),
    table("tasks", "parent_id?>tasks assignee_id?>users project_id>projects"),
    table("templates", "created_by>users"),
    table("plans", "last_buyer_id?>users"),
    table("hens", "egg_id>eggs"),
    table("eggs", "hen_id>hens"),
    table("imports", "project_id"),
  ];

  test("a table takes its tenant from what it belongs to, not from what it mentions", async () => {
    expect(await tenants(tracker)).toEqual({
      orgs: "id",
      users: "org_id",
      projects: "org_id",
      tasks: ">project",
      task_comments: ">task",
    });
  });

  test("a child is left out when its parent is not chosen, even in another schema", async () => {
    expect(await tenants(tracker, { tables: ["tasks", "users"] })).toEqual({ users: "org_id" });
    const comments = { tables: ["task_comments", "users"] };
    expect(await tenants(tracker, comments)).toEqual({ users: "org_id" });
    const split = [table("app.orders", "tenant_id"), table("lines", "order_id>app.orders")];
    expect((await planDraft(split, {})).drafts).toEqual([]);
  });

  test("a column of the tenant's name that leads elsewhere holds no tenant", async () => {
    const books = [
      table("accounts", "account_id"),
      table("ledgers", "account_id>accounts"),
      table("entries", "account_id>ledgers"),
      table("budgets", "account_id>ledgers"),
      table("notes", "account_id"),
    ];
    expect(await tenants(books)).toEqual({
      accounts: "id",
      ledgers: "account_id",
      entries: ">account",
      budgets: ">account",
      notes: "account_id",
    });
    const undeclared = [table("ledgers", "account_id"), table("entries", "account_id>ledgers")];
    expect(await tenants(undeclared)).toEqual({ ledgers: "account_id", entries: ">account" });
  });

  test("a child is left out with a parent that has no tenant, or that no relation reaches", async () => {
    const users = table("users", "org_id");
    const comments = (type: string) =>
      table("post_comments", `post_id:${type}>posts user_id>users`);
    expect(await tenants([users, table("posts"), comments("text")])).toEqual({ users: "org_id" });
    expect(await tenants([users, table("posts", "org_id"), comments("real")])).toEqual({
      users: "org_id",
      posts: "org_id",
    });
  });

  test("--shared opens no table that has a tenant", async () => {
    expect(await tenants(tracker, { shared: ["*"] })).toMatchObject({
      users: "org_id",
      tasks: ">project",
      plans: "",
    });
  });

  test("a view alone can show that there are tenants", async () => {
    const views = [table("totals", "tenant_id", { kind: "view", unique: [] })];
    expect(await tenants(views, { tables: ["totals"] })).toEqual({ totals: "tenant_id" });
  });

  test("--tenant names another column, or none", async () => {
    const notes = [table("users"), table("notes", "user_id>users org_id")];
    expect(await tenants(notes, { tenant: "user_id" })).toEqual({ users: "id", notes: "user_id" });
    expect(await tenants(notes, { tenant: "none" })).toEqual({ users: "", notes: "" });
    await expect(tenants(notes, { tenant: "team" })).rejects.toThrow("No table has a column team.");
  });

  test("a schema for each customer is not drafted unasked", async () => {
    const tables = [table("plans"), table("acme.orders"), table("globex.orders")];
    expect(await tenants(tables, { tables: ["*"] })).toEqual({ plans: "" });
    expect(await tenants(tables, { tables: ["acme.*"] })).toEqual({ "acme.orders": "" });
  });
});

test("relations have distinct names, and need a type that joins", async () => {
  const spec = "from_id>places to_id>places to_code>places number:integer>places";
  const { tables } = run(await planDraft([table("places"), table("trips", spec)], {}));
  expect(Object.keys(tables.trips.relations)).toEqual(["from", "to", "to_2"]);
  expect(tables.trips.columns.number).toEqual(["integer", "places.id"]);
});

test("a table with no foreign key finds its parents by name", async () => {
  const film = table("film", "film_id", { unique: [["film_id"]] });
  const tables = [film, table("categories"), table("shows", "film_id categoryId stripe_id")];
  expect(run(await planDraft(tables, {})).tables.shows.relations).toEqual({
    film: { table: "film", by: ["film_id"] },
    category: { table: "categories", by: ["categoryId"] },
  });
});

test.for([
  [{ tables: ["user"] }, "No table is named user."],
  [{ add: ["email"] }, "--add takes table.column"],
  [{ key: ["users"] }, "Write --key as table=column"],
  [{ key: ["users=uid"] }, "users has no column uid."],
] as [DatabaseOptions, string][])("%j is refused", async ([options, message]) => {
  await expect(planDraft([table("users", "email")], options)).rejects.toThrow(message);
});

test("sensitive columns are told from those that are only about one", () => {
  const kept = (name: string, spec: string) => {
    const one = table(name, spec);
    return one.columns
      .slice(1)
      .filter((column) => !whySensitive(one, column))
      .map(({ name }) => name);
  };
  const sensitive = `password encrypted_password passwordHash reset_token refreshToken apiKey APIKey
    client_secret otp_secret recovery_codes email contactEmail phone_number address1 billing_address
    zip date_of_birth:date ssn iban card_number salary:integer last_sign_in_ip internal_notes meta:json
    raw_payload tax_id:integer session_id>sessions pwhash secretkey privkey stripe_key stream_key
    cellphone dateofbirth ipaddr passportno creditcardnumber contact:email_address`;
  expect(kept("users", sensitive.split(/\s+/).join(" "))).toEqual([]);
  const harmless =
    `name title shipping description email_verified:boolean password_changed_at:timestamp
    input_tokens:integer token_count:integer address_id api_key_id:integer sku key value passenger hotel hashtag secretary sort_key`.split(
      /\s+/,
    );
  expect(kept("users", harmless.join(" "))).toEqual(harmless.map((one) => /^\w+/.exec(one)![0]));
  const foreignKeys = [
    { columns: ["owner"], table: "users", references: ["email"], cascades: false },
  ];
  const pets = table("pets", "owner", { foreignKeys });
  expect(whySensitive(pets, pets.columns[1]!)).toBe("may hold personal data");
  expect(kept("settings", "key value setting_value")).toEqual(["key"]);
  expect(kept("phones", "number label")).toEqual(["label"]);
});

test("any name or comment stays text in the code, which a formatter leaves alone", async () => {
  const piece = fc.constantFrom(
    ..."\"'`\\\n\r\u2028\u202e$.-é ".split(""),
    "*/",
    "${a}",
    "//",
    "name",
    "a long run of words ",
  );
  const text = fc.string({ unit: piece, minLength: 1, maxLength: 8 });
  const property = fc.asyncProperty(text, text, async (name, comment) => {
    const column = { name, comment, values: [name], type: "text", declared: "text" };
    const one = table("notes", "", { comment });
    one.columns.push({ ...column, nullable: true, readable: true });
    const plan = await planDraft([one], {});
    const { columns } = run(plan).tables.notes;
    expect(Object.keys(columns)).toEqual(plan.drafts[0]!.omitted.has(name) ? ["id"] : ["id", name]);
    if (columns[name]) expect(columns[name][1]).toContain(name.slice(0, 80));
    const code = exploreCode(plan, { name: "app", worker: "app", driver: "d1", binding: "DB" });
    expect((await format("draft.ts", code)).code).toBe(code);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a CHECK gives a column's values only when it is a plain list", () => {
  expect(allowedBy(["CHECK ((s = ANY (ARRAY['a'::text, 'it''s'::text])))"])).toEqual(["a", "it's"]);
  expect(allowedBy(["CHECK ((s <> ALL (ARRAY['a'::text])))"])).toBeUndefined();
  expect(allowedBy(["CHECK (((s = ANY (ARRAY['a'::text])) OR (s ~ 'b'::text)))"])).toBeUndefined();
});

test.for([
  ["UNSIGNED BIG INT", "bigint"],
  ["tinyint(1)", "integer"],
  ["POINT", "text"],
  ["NUMERIC", "real"],
  ["numeric(10)", "decimal(0)"],
  ["DOUBLE PRECISION", "real"],
  ["UUID", "text"],
  ["DATE", "date"],
])("SQLite's %s is %s", ([declared, type]) => {
  expect(sqliteType(declared!, null).type).toBe(type);
});

describe("a PostgreSQL URL", () => {
  test.for([
    [
      "postgresql+psycopg://u:p%23@db.example/app?pgbouncer=true&schema=x",
      "postgres://u:p%23@db.example:5432/app?sslmode=prefer",
    ],
    [
      "jdbc:postgresql://localhost:6543/app?user=u&password=a@b&ssl=true",
      "postgres://u:a%40b@localhost:6543/app?sslmode=require",
    ],
    [
      " postgres://u:p@ss@[::1]?sslmode=disable\r",
      "postgres://u:p%40ss@[::1]:5432/u?sslmode=disable",
    ],
  ])("%s is put in one form", ([given, url]) => {
    expect(postgresUrl(given!).url).toBe(url);
  });

  test.for([
    "postgres://u:12#hunter2@localhost/app",
    "postgres://u:12/hunter2@localhost/app",
    "postgres://u:12?hunter2@localhost/app",
    "postgres://u:1?a=hunter2@localhost/app",
    "postgres://u:hunter2%@localhost/app",
    "postgres://u:hunter2@one,two/app",
    "postgres:///app?password=hunter2",
  ])("%s is refused without being quoted", (given) => {
    expect(() => postgresUrl(given)).toThrow(/^(?!.*hunter2).*URL/s);
  });
});
