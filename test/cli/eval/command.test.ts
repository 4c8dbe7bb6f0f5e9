import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { checkout, tempProject, toolmask, write } from "../project.ts";
import { calls } from "../../support/model-server.ts";
import type { Script } from "../../support/model-server.ts";
import { packOf, setUp, source, startRaw } from "./support.ts";

const reads = "name: reads, user: Read note 7, tool: read_note, arguments: { id: 7 }";
const read = calls("read_note", { id: "7" });
const remove = (id: string) => calls("delete_note", { id });

test("an eval passes on the right call, and fails on a wrong tool or argument", async () => {
  const { run, model, store, report } = await setUp(packOf(reads), [read]);
  expect(await run()).toMatchObject({ code: 0, stderr: expect.stringContaining("1 of 1 trials") });
  expect(report()).toMatchObject({
    status: "passed",
    arms: [{ metrics: { tokens: { mean: 110 } } }],
  });

  model.play([remove("7")]);
  expect(await run()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("called delete_note, expected read_note"),
  });
  expect(store.seen).toEqual([]);

  model.play([calls("read_note", { id: "8" })]);
  expect(await run()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('id is "8", expected "7"'),
  });
});

test("a tool that writes gives its real error prompt, and runs only when it is named", async () => {
  const deletes = "name: deletes, user: Delete note 7, tool: delete_note, arguments: { id: 7 }";
  const { run, root, model, store, report } = await setUp(packOf(deletes), [
    remove("n7"),
    remove("7"),
  ]);
  await run();
  expect(model.requests[1]!.results[0]).toContain("Pass digits alone.");
  expect(report().trials[0]!.score).toMatchObject({ pass: false, recovery: true });

  write(root, { "masks/notes.eval.yaml": packOf(`${deletes}, output: { title: Hello }`) });
  model.play([remove("7")]);
  expect(await run()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/yaml:3: .*--allow-writes delete_note/),
  });
  expect([store.seen, model.requests]).toEqual([[], []]);
  expect((await run("--allow-writes delete_note")).code).toBe(0);
  expect(store.seen).toMatchObject([{ method: "DELETE", url: "/notes/7" }]);
});

test("raw tools and a second model are compared, and each server gets only its own key", async () => {
  const raw = await startRaw();
  const pack = packOf(
    `${reads}, against: { raw: { tool: api, arguments: { method: GET } } }`,
    "name: greets, user: Hi, tool: none",
  );
  const script: Script = ({ tools, prompts, model }) => {
    if (prompts[0] === "Hi") return { text: "Hello" };
    if (tools[0]!.name === "api") return calls("api", { method: "POST", path: "/7" });
    return { ...read, tokens: { input: model === "a" ? 100 : 60, output: 10 } };
  };
  const { run, report } = await setUp(pack, script);
  const env = { TOOLMASK_KEY: "ours", TOOLMASK_KEY_RAW: "theirs" };
  const { code, stdout } = await run(`-m openai-compatible:b --against raw=${raw.url}`, env);
  expect(code).toBe(0);
  expect(stdout).toContain(
    "openai-compatible:b on raw less openai-compatible:b, on the same cases",
  );
  const differences = report().comparisons.map(({ metrics }) => [
    metrics.pass!.mean,
    metrics.tokens!.mean,
  ]);
  expect(differences).toEqual([
    [0, -20],
    [-0.5, 0],
    [-0.5, 20],
  ]);
  expect(raw.seen).toEqual({ calls: 0, keys: new Set(["Bearer theirs"]) });
});

test("any MCP URL can be tested, and a tool with no annotations does not run", async () => {
  const raw = await startRaw();
  const pack = packOf("name: a, user: Read 7, tool: any, answer: { contains: Hello }");
  const script: Script = ({ results }) =>
    results[0] ? { text: results[0] } : calls("api", { method: "GET", path: "/7" });
  const { run } = await setUp(pack, script);
  expect(await run(`--url ${raw.url}`)).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("--allow-writes api"),
  });
  expect(raw.seen.calls).toBe(0);
  expect((await run(`--url ${raw.url} --allow-writes api`)).code).toBe(0);
  expect(raw.seen.calls).toBe(1);
});

test("an interrupted run resumes, but not after its case, tool or model has changed", async () => {
  const other = reads.replace("reads", "other");
  const { start, run, root, model } = await setUp(packOf(reads, other), (_, index) =>
    index < 1 ? read : new Promise(() => {}),
  );
  const first = start();
  await vi.waitFor(() => expect(model.requests).toHaveLength(2), { timeout: 40_000 });
  await first.stop("SIGINT");
  async function asked(args = "--resume", env = {}) {
    model.play(() => read);
    expect((await run(args, env)).code).toBe(0);
    return model.requests.length;
  }
  expect(await asked()).toBe(1);
  write(root, { "masks/notes.eval.yaml": packOf(reads, other.replace("Read", "Show")) });
  expect(await asked()).toBe(1);
  write(root, { "notes.ts": source.replace("digits alone", "a number") });
  expect(await asked()).toBe(2);
  expect(await asked("--resume", { OPENAI_COMPATIBLE_BASE_URL: `${model.url}/v2` })).toBe(2);
  expect(await asked("")).toBe(2);
}, 120_000);

test("JUnit tells a failure from an error, and text stays text there and in the terminal", async () => {
  const pack = packOf(reads.replace("reads", String.raw`"<b>&\"\e[2J]]>"`), reads);
  const { run, read } = await setUp(pack, [{ text: "No" }, { status: 500, text: "</error>\0" }]);
  const { code, stdout } = await run("--junit reports/out.xml");
  expect(code).toBe(3);
  expect(stdout).toContain(String.raw`<b>&"\u001b[2J]]>`);
  const xml = read("reports/out.xml");
  expect(xml).toContain('tests="2" failures="1" errors="1"');
  expect(xml).toContain(String.raw`name="&lt;b&gt;&amp;&quot;\u001b[2J]]&gt;"`);
  expect(xml).toContain(String.raw`&lt;/error&gt;\u0000</error>`);
});

test("a gateway's pack is checked against its masks, or against an agent that it names", async () => {
  const { root, run, model } = await setUp(packOf(reads), [read]);
  const database = `d1_databases = [{ binding = "REGISTRY", database_name = "r", migrations_dir = ${JSON.stringify(join(checkout, "shared/registry/migrations"))} }]`;
  appendFileSync(join(root, "wrangler.toml"), `\n${database}`);
  const gateway = source.replace("serve({", "serve({ registry: registry(),");
  write(root, { "notes.ts": `import { registry } from "toolmask/registry";\n${gateway}` });
  const result = await run();
  expect(result.code, result.stderr).toBe(0);
  expect(model.requests[0]!.tools.map(({ name }) => name)).toContain("read_note");
  write(root, { "masks/notes.eval.yaml": `agent: bot\n${packOf(reads)}` });
  expect(await run()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("/notes/agents/bot/mcp"),
  });
});

test.each([
  ["", 2, "--model"],
  ["-m a:b --threshold 90", 2, "0 to 1"],
  ["-m a:b --repeats 0", 2, "1 to 1000"],
  ["-m a:b --against own", 2, "name=worker"],
  ["--check nothing", 1, '"nothing" is no pack'],
  ["--check", 1, "a.eval.yaml:1: worker is not in wrangler.toml. Use: other."],
  ["-m workers-ai:a", 1, "WORKERS_AI_BASE_URL"],
])("eval %s exits %i", async (args, code, message) => {
  const root = tempProject({
    "wrangler.toml": '[env.other]\nname = "a"\nmain = "a.ts"',
    "a.eval.yaml": packOf(reads),
  });
  const result = await toolmask(root, `eval ${args}`.trim().split(" "), {
    WORKERS_AI_BASE_URL: "",
  });
  expect(result).toMatchObject({ code, stderr: expect.stringContaining(message) });
});
