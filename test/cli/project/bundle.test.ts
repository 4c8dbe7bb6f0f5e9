import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createTestHarness } from "wrangler";
import { explain } from "../../../cli/explain.ts";
import { readProject } from "../../../cli/project/config.ts";
import { watchedFolders } from "../../../cli/project/custom-build.ts";
import { loadWorkers } from "../../../cli/project/load.ts";
import { skimProject } from "../../../cli/project/skim-project.ts";
import { startWorkers } from "../../support/workers.ts";
import { checkout, tempProject, write } from "../project.ts";
import { edited, sample } from "../sample.ts";

/** A module that exports `seven`, which returns 7. */
const WASM = Buffer.from(
  "0061736d010000000105016000017f0302010007090105736576656e00000a0601040041070b",
  "hex",
);

function project(settings: string, files: Record<string, string | Uint8Array>) {
  const toml = `compatibility_date = "2026-12-01"\n${settings}`;
  return join(tempProject({ "wrangler.toml": toml, ...files }), "wrangler.toml");
}

async function answerOf(config: string, worker: string) {
  const { origin, close } = await startWorkers({ config, only: [worker] });
  return fetch(`${origin}/${worker}/`)
    .then((response) => response.json())
    .finally(close);
}

const everySetting = () =>
  project(
    `tsconfig = "types/tsconfig.json"
jsx_factory = "tag"
find_additional_modules = true
alias = { lib = "./shim.js", "./old.js" = "./new.js" }
rules = [
  { type = "Text", globs = ["**/*.md"], fallthrough = true },
  { type = "ESModule", globs = ["lang/*.mjs"] },
  { type = "CommonJS", globs = ["**/*.cjs"] },
]
[env.a]
name = "a"
main = "src/a.js"
define = { LIMIT = "3" }
[env.b]
name = "b"
main = "built/b.js"
no_bundle = true`,
    {
      "types/tsconfig.json": '{ "compilerOptions": { "paths": { "~/*": ["../src/*"] } } }',
      "shim.js": 'export default "shim";',
      "new.js": 'export default "new";',
      "outside.md": "Málaga",
      "src/near.js": 'export default "near";',
      "src/inside.txt": "inside",
      "src/lang/es.mjs": 'export default "hola";',
      "src/legacy.cjs": 'module.exports = "legacy";',
      "data.bin": Uint8Array.of(0, 255),
      "seven.wasm": WASM,
      "src/a.js": `import shim from "lib";
import renamed from "./old.js";
import near from "~/near.js";
import outside from "../outside.md";
import inside from "./inside.txt";
import legacy from "./legacy.cjs";
import data from "../data.bin";
import wasm from "../seven.wasm?module";
const tag = (name) => name;
const values = [shim, renamed, near, outside, inside, legacy, data instanceof ArrayBuffer,
  [...new Uint8Array(data)], new WebAssembly.Instance(wasm).exports.seven(), <b />, LIMIT,
  navigator.userAgent, globalThis.process.env.NODE_ENV === process.env.NODE_ENV];
export default { toolmask: { values }, async fetch(request) {
  const file = ["./lang", "es.mjs"].join("/");
  return Response.json([...values, (await import(file)).default]);
} };`,
      "built/b.js": `import word from "./lang/en.mjs";
export const name = () => "b";
export default { fetch: () => Response.json(word()) };`,
      "built/lang/en.mjs":
        'import { name } from "../b.js";\nexport default () => `hello ${name()}`;',
    },
  );

const VALUES = [
  "shim",
  "new",
  "near",
  "Málaga",
  "inside",
  "legacy",
  true,
  [0, 255],
  7,
  "b",
  3,
  "Cloudflare-Workers",
  true,
];

test("a Worker that uses wrangler's build settings answers as it does under wrangler", async () => {
  const configPath = everySetting();
  const answers = { a: [...VALUES, "hola"], b: "hello b" };
  for (const [env, answer] of Object.entries(answers))
    expect(await answerOf(configPath, env)).toEqual(answer);

  // Wrangler finds `tsconfig` only from the project's own folder.
  const cwd = process.cwd();
  process.chdir(join(configPath, ".."));
  onTestFinished(() => process.chdir(cwd));
  const workers = Object.keys(answers).map((env) => ({ configPath, env }));
  const wrangler = createTestHarness({ workers });
  onTestFinished(() => wrangler.close());
  await wrangler.listen();
  for (const [name, answer] of Object.entries(answers))
    expect(await (await wrangler.getWorker(name).fetch("/")).json()).toEqual(answer);
});

test("the same Worker loads in Node with the same values", async () => {
  const read = readProject(everySetting());
  const [a] = await loadWorkers(read, read.workers.slice(0, 1));
  expect(a!.served).toEqual({ values: VALUES });
  expect(a!.inputs).toContain(join(read.root, "data.bin"));
});

test("a [build] command runs once for the Workers that share it, and its failure is named", async () => {
  const envs = ["a", "b"].map((name) => `[env.${name}]\nname = "${name}"\nmain = "out.js"`);
  const files = {
    "tools/make.cjs": `fs = require("fs");
fs.appendFileSync("../runs", "x");
fs.writeFileSync("../out.js", "export default { fetch: () => Response.json('made') };");`,
  };
  const using = (command: string) =>
    project(`build = { command = "${command}", cwd = "tools" }\n${envs.join("\n")}`, files);
  const config = using("node make.cjs");
  const { origin, close } = await startWorkers({ config });
  onTestFinished(close);
  expect(await (await fetch(`${origin}/b/`)).json()).toBe("made");
  expect(readFileSync(join(config, "../runs"), "utf8")).toBe("x");
  await expect(answerOf(using("exit 3"), "a")).rejects.toThrow("[build] command failed: exit 3");
});

test.each([".", "src", "src/deep", ".."])(
  "paths start from the configuration's folder when the command runs in %s",
  (folder) => {
    const config = project(
      `tsconfig = "types/tsconfig.json"
build = { command = "make" }
[env.inherits]\nname = "inherits"\nmain = "a.js"
[env.own]\nname = "own"\nmain = "a.js"
tsconfig = "own.json"
build = { command = "make", watch_dir = ["one", "two"] }`,
      { "src/deep/file": "" },
    );
    const at = (path: string) => join(config, "..", path);
    const cwd = process.cwd();
    process.chdir(at(folder));
    try {
      for (const { workers } of [readProject(config), skimProject(config)]) {
        expect(workers.map((each) => [each.config.tsconfig, ...watchedFolders(each)])).toEqual([
          [at("types/tsconfig.json"), at("src")],
          [at("own.json"), at("one"), at("two")],
        ]);
      }
    } finally {
      process.chdir(cwd);
    }
  },
);

test("migrations follow migrations_pattern and migrations_table, in wrangler's order", async () => {
  const config = project(
    `[env.a]\nname = "a"\nmain = "a.js"
[[env.a.d1_databases]]
binding = "DB"
database_name = "db"
migrations_dir = "sql"
migrations_pattern = "sql/*/up.sql"
migrations_table = "done"`,
    {
      ...Object.fromEntries(
        ["10_a", "9_b", "a", "B"].map((name) => [`sql/${name}/up.sql`, "SELECT 1;"]),
      ),
      "sql/9_b/down.sql": "not SQL",
      "a.js": `export default { fetch: async (_, env) =>
  Response.json((await env.DB.prepare("SELECT name FROM done ORDER BY id").raw()).flat()) };`,
    },
  );
  expect(await answerOf(config, "a")).toEqual([
    "9_b/up.sql",
    "10_a/up.sql",
    "B/up.sql",
    "a/up.sql",
  ]);
});

test.each([
  ['addEventListener("fetch", () => {});', /a\.js exports nothing.*service-worker format/],
  [
    'import "node:child_process"; export default {};',
    /workerd has no node:child_process.*Raise compatibility_date/,
  ],
])("what only wrangler can run is refused by name: %s", async (code, refusal) => {
  const config = project(
    `[env.a]\nname = "a"\nmain = "a.js"
compatibility_date = "2025-01-01"\ncompatibility_flags = ["nodejs_compat"]`,
    { "a.js": code },
  );
  expect(await answerOf(config, "a").catch(explain)).toMatch(refusal);
});

test("a Worker's own sources leave out the library, wherever that lies", async () => {
  const root = tempProject(sample);
  const read = readProject(join(root, "wrangler.toml"));
  const [notes] = await loadWorkers(read, read.workers);
  expect(notes!.sources).toEqual([join(root, "masks/read-note.ts"), join(root, "notes.ts")]);
});

test("in Node the library is no part of a bundle, yet `export *` and a wrong import are followed", async () => {
  const root = tempProject({
    ...sample,
    ...edited("notes.ts", "export default", 'export * from "./state.ts";\nexport default'),
    "state.ts": 'export * from "toolmask/state";',
  });
  const read = readProject(join(root, "wrangler.toml"));
  const [notes] = await loadWorkers(read, read.workers);
  expect(notes!.inputs).not.toContain(join(checkout, "shared/server/serve.ts"));
  expect(notes!.exports).toContain("ConversationObject");
  expect(notes!.served!.tools).toMatchObject([{ name: "read_note" }]);

  write(root, edited("notes.ts", "{ serve }", "{ sreve as serve }"));
  await expect(loadWorkers(read, read.workers)).rejects.toThrow(/notes\.ts:2:.*"sreve"/);
});

test("the quick reading of a project is wrangler's, refusals included", () => {
  for (const config of [join(checkout, "wrangler.toml"), everySetting()])
    expect(skimProject(config)).toEqual(readProject(config));
  const root = tempProject(edited("wrangler.toml", "workers_dev = false", 'minify = "yes"'));
  expect(() => skimProject(join(root, "wrangler.toml"))).toThrow(/"minify" to be of type boolean/);
});
