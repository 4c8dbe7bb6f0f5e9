import { join } from "node:path";
import { parse } from "@decimalturn/toml-patch";
import { expect, test, vi } from "vitest";
import { loopbackIn } from "../../../cli/check/deployment/loopback.ts";
import { explain } from "../../../cli/explain.ts";
import { readProject } from "../../../cli/project/config.ts";
import { setKeys } from "../../../cli/targets/edit-keys.ts";
import { prepare } from "../../../cli/targets/prepare.ts";
import { readTargets } from "../../../cli/targets/targets.ts";
import { tempProject } from "../project.ts";

/** Worker `a` as the first target has it, or all that was said in refusing. */
function derived(a: string, settings: string, { b = "", top = "" } = {}) {
  const root = tempProject({
    "wrangler.toml": `compatibility_date = "2026-12-01"\nmain = "x.ts"\n${top}\n[env.a]\nname = "a"\n${a}\n[env.b]\nname = "b"\n${b}`,
    "toolmask.toml": settings,
  });
  const errors = vi.spyOn(console, "error").mockImplementation(() => {});
  try {
    const project = readProject(join(root, "wrangler.toml"));
    const targets = readTargets(project);
    return prepare(project, targets, targets[0]!, project.workers).workers[0]!.config;
  } catch (error) {
    return [...errors.mock.calls.flat(), explain(error)].join("\n");
  } finally {
    errors.mockRestore();
  }
}

const limit =
  'ratelimits = [{ name = "L", namespace_id = "1", simple = { limit = 1, period = 60 } }]';
const kv = 'kv_namespaces = [{ binding = "KV", id = "old" }]';
const keys = `'[{"caller":"bot","sha256":"${"ab".repeat(32)}"}]'`;
const both = (line: string) => `[targets.qa.workers.a]\n${line}\n[targets.live.workers.a]\n${line}`;

test("renames every reference and store, and inherits no id, route or key", () => {
  const config = derived(
    `route = "old.example.com/*"
vars = { KEPT = "1", SET = "old", TOOLMASK_API_KEYS = ${keys} }
services = [{ binding = "B", service = "b" }, { binding = "OUT", service = "outside" }]
durable_objects.bindings = [{ name = "D", class_name = "D", script_name = "b" }]
migrations = [{ tag = "v1", transferred_classes = [{ from = "T", from_script = "b", to = "T" }] }]
workflows = [{ binding = "W", name = "flow", class_name = "W", script_name = "b" }]
tail_consumers = [{ service = "b" }]
queues.producers = [{ binding = "Q", queue = "jobs" }]
queues.consumers = [{ queue = "jobs", dead_letter_queue = "dead" }]
d1_databases = [{ binding = "DB", database_name = "db", database_id = "old", preview_database_id = "old" }]
r2_buckets = [{ binding = "R", bucket_name = "files" }]
hyperdrive = [{ binding = "H", id = "old" }]
${kv}
${limit}`,
    `\uFEFF[targets.qa]\r\n\taccount_id = "acc"\r\nservices.outside = "outside-test"\r\n[targets.qa.workers.a]
routes = ["qa.example.com/*"]\nvars.SET = "new"\nids = { H = "h2", L = "2" }`,
  );
  expect(config).toMatchObject({
    name: "a-qa",
    account_id: "acc",
    routes: ["qa.example.com/*"],
    vars: { KEPT: "1", SET: "new" },
    services: [{ service: "b-qa" }, { service: "outside-test" }],
    durable_objects: { bindings: [{ script_name: "b-qa" }] },
    migrations: [{ transferred_classes: [{ from_script: "b-qa" }] }],
    workflows: [{ name: "flow-qa", script_name: "b-qa" }],
    tail_consumers: [{ service: "b-qa" }],
    queues: {
      producers: [{ queue: "jobs-qa" }],
      consumers: [{ queue: "jobs-qa", dead_letter_queue: "dead-qa" }],
    },
    d1_databases: [{ database_name: "db-qa" }],
    r2_buckets: [{ bucket_name: "files-qa" }],
    hyperdrive: [{ id: "h2" }],
    kv_namespaces: [{ binding: "KV" }],
    ratelimits: [{ namespace_id: "2" }],
  });
  expect(JSON.stringify(config)).not.toMatch(/"old|TOOLMASK_API_KEYS/);
});

test.each([
  [limit, "[targets.qa]", 'a needs its own rate-limit namespace. Add L = "<namespace_id>"'],
  ['hyperdrive = [{ binding = "H", id = "old" }]', "[targets.qa]", "needs its own Hyperdrive"],
  ['pipelines = [{ binding = "P", stream = "s" }]', "[targets.qa]", "uses pipelines, which"],
  ['services = [{ binding = "O", service = "outside" }]', "[targets.qa]", "is bound to outside"],
  ['routes = ["example.com/*"]', "[targets.qa]", "has routes, which no target inherits"],
  [kv, '[targets.qa.workers.a]\nids.KW = "1"', "has no store KW"],
  [kv, both('ids.KV = "same"'), "target qa and target live share KV namespace same"],
  [limit, both('ids.L = "2"'), "share rate-limit namespace 2"],
  ["", both(`keys = ${keys}`), "target qa and target live share key abababab"],
  ["", both('routes = ["example.com/*"]'), "share route example.com"],
  [
    `vars.TOOLMASK_API_KEYS = ${keys}`,
    `[targets.qa.workers.b]\nkeys = ${keys}`,
    "wrangler.toml and target qa share key",
  ],
  [
    "",
    '[targets.qa]\n[targets.x]\nsuffix = ""\n[targets.y]\nsuffix = ""\naccount_id = "2"',
    "target x and target y share Worker a",
  ],
  ["", '[targets.qa]\nsufix = "-x"', "targets.qa.sufix is not a known key"],
  ["", "[target.qa]", "target is not a known table"],
  ["", "[targets.qa]\n\nsuffix = -x\n", "TOML (3,"],
  ["", '[targets."../x"]', "lower-case letters"],
  ["", "[targets.qa.workers.c]", "matches no [env.c]"],
  ["", '[targets.qa]\nvars.TOOLMASK_API_KEYS = "[]"', "must not set TOOLMASK_API_KEYS"],
])("refuses, and names the cause (%#)", (a, settings, message) => {
  expect(derived(a, settings)).toContain(message);
});

test("a top-level route is not inherited either", () => {
  expect(derived("", "[targets.qa]", { top: 'route = "example.com/*"' })).toContain("has routes");
});

test("two Workers that share a store go on sharing one", () => {
  expect(derived(kv, "[targets.qa]", { b: kv })).toContain("would split a KV namespace");
  const settings = '[targets.qa.workers]\na.ids.KV = "new"\nb.ids.KV = "new"';
  expect(derived(kv, settings, { b: kv })).toMatchObject({ kv_namespaces: [{ id: "new" }] });
});

test("targets in different accounts may use the same names", () => {
  const settings =
    '[targets]\nx = { suffix = "", account_id = "1" }\ny = { suffix = "", account_id = "2" }';
  expect(derived("", settings)).toMatchObject({ name: "a", account_id: "1" });
});

test.each([
  "\uFEFF[targets.qa]\r\n# Kept\r\n[check]\r\n",
  "[targets.qa.workers.a]\nroutes = []\n\n# Kept\n[targets.live]",
  "[targets.qa.workers.a] # Kept\nkeys = '[]'\n",
  '[targets.qa.workers.a.vars] # Kept\nX = "1"',
  "[targets.qa] # Kept\nworkers = { b = { routes = [] } }\n",
])("keys are written to any layout (%#)", (toml) => {
  for (const text of ['[{"caller":"$& bot"}]', `[{"caller":"o'bot"}]`]) {
    const edited = setKeys(toml, "qa", "a", text);
    expect(parse(edited).targets.qa.workers.a.keys).toBe(text);
    expect(edited).toContain("# Kept");
  }
});

test("knows a loopback address in any spelling, and nothing else", () => {
  const hosts = [
    "LOCALHOST:1",
    "app.localhost",
    "127.1",
    "127.8.9.10",
    "0x7f000001",
    "0.0.0.0",
    "[::1]",
    "[::ffff:127.0.0.1]",
  ];
  const local = [
    ...hosts.map((host) => `http://${host}/x`),
    "localhost:3000",
    "::1",
    { a: ["redis://127.0.0.1"] },
  ];
  expect(local.filter((value) => !loopbackIn(value))).toEqual([]);
  const others = [
    "https://localhost.example.com",
    "https://127.0.0.1.example.com",
    "127",
    "0",
    "",
    1,
    null,
  ];
  expect(others.filter(loopbackIn)).toEqual([]);
});
