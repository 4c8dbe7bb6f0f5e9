import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { standing } from "../../../cli/registry/bases.ts";
import { readFiles } from "../../../cli/registry/files.ts";
import { outcome } from "../../../cli/registry/sync.ts";
import { calls, startModelServer } from "../../support/model-server.ts";
import { tempProject, write } from "../project.ts";
import { entry, gatewayProject, spec, toolset } from "./support.ts";

vi.setConfig({ testTimeout: 240_000 });
const AGENT = "registry/agents/support.json";
const pack = (field: string) =>
  `worker: gate\ncases:\n  - { name: reads, user: Read it., tool: note, output: { ${field}: Hi } }\n`;

test("the approval command reaches a shell as the words that were given", () => {
  const given = { config: "it's my $HOME/`id`.toml", url: "https://example.com/?a=1&b=2;c" };
  const line = outcome({ agent: "support", number: 2, status: "pending" } as any, given as any);
  const script = `printf '%s\\n' ${line.split("approve ")[1]}`;
  expect(execFileSync("sh", ["-c", script], { encoding: "utf8" })).toBe(
    ["support", 2, "--config", given.config, "--url", given.url, ""].join("\n"),
  );
});

test("two checkouts publish and pull, and neither loses an edit", async () => {
  const { root, read, serve } = gatewayProject();
  const { edit, attempt, approve, url } = await serve();
  expect(await edit("registry publish -m First")).toContain(
    `revision 1 waits for a second person: toolmask registry approve support 1 --url ${url}`,
  );
  expect((await attempt("registry approve support 1")).stderr).toContain("second person");
  await approve("support 1");

  await edit("registry pull --dir other");
  expect(JSON.parse(read("other/specs/title@1.0.0.json"))).toEqual(JSON.parse(spec(["title"])));
  write(root, { "other/agents/support.json": toolset("title@1.0.0", { instructions: "Theirs." }) });
  expect(await edit("registry pull --dir other")).toContain("kept your edit");
  await edit("registry publish --dir other");
  expect(await edit("registry diff support")).toContain('instructions\n  + "Theirs."');
  await approve("support 2");

  const mine = toolset("title@1.0.0", { instructions: "Mine." });
  write(root, { [AGENT]: mine });
  for (const command of ["registry publish", "registry pull"])
    expect(await attempt(command)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Neither was overwritten"),
    });
  expect(read(AGENT)).toBe(mine);
  rmSync(join(root, AGENT));
  await edit("registry pull");
  expect(read(AGENT)).toContain("Theirs.");

  expect(await edit("registry rollback support 1")).toContain("revision 3 is live");
  expect(await edit("registry publish")).toContain("revision 3 is newer");
  await edit("registry pull");
  expect(read(AGENT)).not.toContain("Theirs.");
  expect(await edit("registry history support")).toMatch(
    /^support 3 {2}live.*\nsupport 2 {2}replaced.*\nsupport 1 .*"First"\n$/,
  );

  write(root, { "registry/specs/title@1.0.0.json": spec(["body"]), [AGENT]: mine });
  expect((await attempt("registry publish")).stderr).toMatch(
    /never changes[^]*No toolset was published/,
  );
  expect((await attempt("registry pull")).stderr).toContain("differs from the stored title@1.0.0");
  expect(read("registry/specs/title@1.0.0.json")).toBe(spec(["body"]));
});

test("edits of different lines merge, build on what waits, and are rejected with a reason", async () => {
  const lines = (instructions: string) => toolset("title@1.0.0", { instructions });
  const { root, read, serve } = gatewayProject({
    [AGENT]: lines("Be kind.\nBe brief.\nSign off."),
  });
  const { edit, approve } = await serve();
  await edit("registry publish");
  await approve("support 1");
  await edit("registry pull --dir other");
  write(root, {
    "other/agents/support.json": lines("Be very kind.\nBe brief.\nSign off."),
    [AGENT]: lines("Be kind.\nBe brief.\nSign up."),
  });
  await edit("registry publish --dir other");
  expect(await edit("registry publish")).toContain("also has the changes of revision 2");
  expect(JSON.parse(read(AGENT)).instructions).toBe("Be very kind.\nBe brief.\nSign up.");
  expect(await edit("registry diff support")).toContain(
    "  ~ Be {+very +}kind.\n  ~ Sign [-off-]{+up+}.",
  );
  write(root, { "other/agents/support.json": lines("Be very kind.\nBe brief.\nSign in.") });
  expect(await edit("registry publish --dir other")).toContain("revision 3 waits with a conflict");
  expect(await edit("registry reject support 2 -m No")).toContain("revision 3 is now stale");
  expect(await edit("registry history support")).toMatch(/rejected by \S+ 2\S+Z "No"/);
});

test("packs are checked, stored, exported and run on another model", async () => {
  const PACK = "registry/packs/title@1.0.0.yaml";
  const { root, serve } = gatewayProject({
    [PACK]: pack("body"),
    "registry/packs/note@1.0.0.yaml": pack("title"),
  });
  const { edit, attempt, approve } = await serve();
  expect((await attempt("registry publish")).stderr).toMatch(/title@1.0.0: .*body.*is not a field/);
  write(root, { [PACK]: pack("title") });
  await edit("registry publish");
  await approve("support 1");
  await edit("registry pull --dir other");
  expect(readFiles(join(root, "other"))).toEqual(readFiles(join(root, "registry")));

  const other = gatewayProject({ "backup.json": await edit("registry export") });
  expect(await other.ok("registry import backup.json")).toContain("support: pending");
  await other.ok("registry approve support 1");
  const model = await startModelServer([calls("note")]);
  onTestFinished(model.close);
  const { code, stdout, stderr } = await other.run(
    "eval --registry -m openai-compatible:m --repeats 1",
    { OPENAI_COMPATIBLE_BASE_URL: model.url },
  );
  expect(code, stderr).toBe(0);
  expect(stdout).toContain("Trials: 1. Passed");
  expect(model.requests[0]!.tools).toMatchObject([{ description: "Part of a note." }]);
  expect(stderr).toContain("note@1.0.0 is not run");
});

test("list, call, connect and check know a gateway with two versions of one mask", async () => {
  const { root, ok, run, read } = gatewayProject({
    "gate.ts": entry('note("1.0.0"), note("2.0.0", "Newer.")'),
  });
  await ok("registry publish");
  await ok("registry approve support 1");
  expect(await ok("list")).toMatch(/a gateway.*\n {2}note@1.0.0\n {2}note@2.0.0/);
  expect(await ok("list --agent support")).toContain("Part of a note.");
  expect(await ok("call gate note --agent support")).toBe('{"title":"Hi"}\n');
  expect((await run("call gate note")).stderr).toContain("--agent");
  expect(await ok("connect gate --client claude-code --agent support")).toContain(
    "8787/gate/agents/support/mcp",
  );
  expect((await run("connect gate --client claude-code")).stderr).toContain("--agent");

  await ok("check --record --strict");
  expect(JSON.parse(read("toolmask.contracts.json")).workers.gate.note).toMatchObject({
    "1.0.0": { description: "A whole note." },
    "2.0.0": { description: "Newer." },
  });
  write(root, {
    "gate.ts": entry('note("1.0.0", "Reworded."), note("2.0.0", "Newer.")'),
    "registry/agents/new.json": toolset("note@1.0.0"),
  });
  expect((await run("check")).stdout).toContain("changed under version 1.0.0");
  expect((await run("registry publish new")).stderr).toContain(
    "note@1.0.0 has changed since it was recorded",
  );
});

test("a toolset that the gateway could not serve is refused", async () => {
  const confirmed = { kind: "narrow", base: "note@1.0.0", spec: { confirm: "Read it?" } };
  const { run } = gatewayProject({ "registry/specs/title@1.0.0.json": JSON.stringify(confirmed) });
  expect((await run("registry publish")).stderr).toMatch(/cannot serve it.*keeps state/);
});

test.each([
  ["a", "a", [], "same"],
  ["x", "", [], "edited"],
  ["x", "ba", [], "conflict"],
  ["x", "ba", ["2"], "edited"],
  ["x", "ba", ["1"], "conflict"],
  ["a", "ba", ["1"], "behind"],
  ["a", "ba", ["2"], "edited"],
  ["b", "aba", ["2"], "behind"],
  ["x", "aba", ["1"], "conflict"],
  ["a", "cba", ["2"], "conflict"],
])(
  "the file %s, with the history %s and the bases %j, is %s",
  (file, history, digests, expected) => {
    const revisions = history
      .split("")
      .map((one, at) => ({ toolset: one, digest: String(history.length - at), live_at: "then" }));
    expect(standing(file as never, revisions as never, digests)).toBe(expected);
  },
);

test.each([
  ["agents/a.json", '{"tools":[],"tools":[]}', "unique"],
  ["agents/a.json", '{"tool":[]}', "tool"],
  ["agents/a.json", "{\0", "UTF-8"],
  ["agents/a.JSON", "{}", "must end in .json"],
  ["specs/title.json", "{}", "order_status@1.0.0"],
])("a bad %s is named with its cause (%#)", (path, text, cause) => {
  expect(() => readFiles(tempProject({ [path]: text }))).toThrow(new RegExp(`${path}[^]*${cause}`));
});

test("a file with a BOM, tabs and CRLF reads like a clean one", () => {
  const root = tempProject({ "agents/a.json": '\uFEFF{\r\n\t"tools": []\r\n}\r\n' });
  expect(readFiles(root).agents.get("a")).toEqual({ callers: [], scopes: [], tools: [] });
});
