import { build } from "esbuild";
import * as v from "valibot";
import { expect, test } from "vitest";
import { withContracts } from "../../shared/check/contracts.ts";
import { digestOf } from "../../shared/check/labels.ts";
import { defineMask, fn } from "../../shared/index.ts";
import { toTool } from "../../shared/mask/tool.ts";
import { taintPolicy } from "../../shared/policy/taint-rules.ts";
import { findingsOf } from "./support.ts";

function worker(name: string, labels: string[], mode?: "enforce" | "observe", more = {}) {
  const mask = defineMask({
    name,
    version: "1.0.0",
    description: `Works on ${name}.`,
    input: v.object({}),
    output: v.object({}),
    uses: { op: fn({ name: "op", effect: "write", labels, run: () => ({}) }) },
    ...more,
  }).run(() => ({}));
  return { name, masks: [mask], tools: [toTool(mask)], taint: mode && taintPolicy("", { mode }) };
}
const brief = async (...args: Parameters<typeof findingsOf>) =>
  (await findingsOf(...args)).map(({ rule, worker, agent }) => `${rule} ${worker ?? agent ?? "-"}`);

const crm = worker("crm", ["private"]);
const mail = worker("mail", ["untrusted"], "enforce");
const blog = worker("blog", ["egress"], "enforce");

test("the trifecta is found in each Worker that leaves a gap", async () => {
  expect(await brief([crm, mail, blog, worker("clock", [])])).toEqual(["trifecta crm"]);
  expect(await brief([crm, mail])).toEqual([]);
  const observed = worker("crm", ["private"], "observe");
  expect(await brief([observed, mail, blog])).toEqual([]);
  expect(await brief([observed, mail, worker("blog", ["egress"], "observe")])).toEqual([
    "trifecta blog",
  ]);
});

test("an audience that can keep nothing open is found", async () => {
  const op = (labels: string[], audience?: string | (() => string), realm = "desk") =>
    fn({ name: "op", effect: "write", labels, audience, realm, run: () => ({}) });
  const using = (name: string, uses: object) => worker(name, [], "enforce", { uses });
  const send = op(["egress"], "staff");
  const withRead = (read: object) => brief([using("crm", { read }), using("blog", { send })]);
  expect(await withRead(op(["private"], "staff"))).toEqual([]);
  expect(await withRead(op(["private"], () => "staff"))).toEqual([]);
  for (const read of [op(["private"]), op(["private"], "Staff"), op(["private"], "staff", "shop")])
    expect(await withRead(read)).toEqual(["audience blog"]);
  const closesItself = using("blog", { read: op(["private"]), send });
  const reader = using("crm", { read: op(["private"], "staff") });
  expect(await brief([reader, closesItself])).toEqual(["audience blog"]);
  expect(await digestOf([using("blog", { send })])).not.toBe(
    await digestOf([using("blog", { send: op(["egress"]) })]),
  );
});

test("agents say which Workers go together", async () => {
  const agent = (...workers: string[]) => brief([crm, mail, blog], { agents: { a: { workers } } });
  expect(await agent("crm", "blog")).toEqual([]);
  expect(await agent("crm", "blog", "mail")).toEqual(["trifecta crm"]);
  expect(await agent("crm", "blgo")).toEqual(["stale-setting -"]);
});

test("a policy forbids a label, writing, or the trifecta even when tracked", async () => {
  const forbid = (trait: string) => brief([blog], { workers: { blog: { forbid: [trait] } } });
  expect(await forbid("Egress")).toEqual(["policy blog"]);
  expect(await forbid("write")).toEqual(["policy blog"]);
  expect(await forbid("private")).toEqual([]);
  expect(await forbid("egres")).toEqual(["stale-setting -"]);
  const all = worker("all", ["private", "untrusted", "egress"], "enforce");
  expect(await brief([all], { workers: { all: { forbid: ["trifecta"] } } })).toEqual([
    "policy all",
  ]);
});

test("a review holds only for the content that was reviewed", async () => {
  const [asked] = await findingsOf([blog], { workers: { blog: { review: ["egress"] } } });
  const digest = /digest = "(\w+)"/.exec(asked!.fix)![1];
  const policy = {
    workers: { blog: { review: ["egress"], reviewed: { digest, by: "security" } } },
  };
  expect(await brief([worker("blog", ["egress"], "enforce")], policy)).toEqual([]);
  for (const changed of [
    worker("blog", ["egress"], "observe"),
    worker("blog", ["egress", "pii"], "enforce"),
    worker("blog", ["egress"], "enforce", { description: "Posts." }),
    worker("blog", ["egress"], "enforce", { scopes: ["post"] }),
  ])
    expect(await brief([changed], policy)).toEqual(["review blog"]);
});

test("stated token budgets are errors", async () => {
  const policy = {
    max_tool_tokens: 5,
    agents: { a: { workers: ["crm", "blog"], max_tokens: 40 } },
  };
  expect(await brief([crm, blog], policy)).toEqual(["tokens crm", "tokens blog", "tokens a"]);
  expect((await findingsOf([crm, blog], policy)).map(({ level }) => level)).not.toContain(
    "warning",
  );
});

test("a waiver covers only what it names, and an unused one is found", async () => {
  const waive = (worker: string) => ({ waive: [{ rule: "trifecta", worker, reason: "Why." }] });
  expect(await brief([crm, mail, blog], waive("crm"))).toEqual([]);
  expect(await brief([crm, mail, blog], waive("blog"))).toEqual([
    "trifecta crm",
    "stale-setting -",
  ]);
});

test("a contract cannot change under its version, even after a later one", async () => {
  const at = (version: string, description: string) =>
    worker("constructor", [], undefined, { version, description });
  const contracts = withContracts({}, [
    at("1.0.0", "One"),
    at("1.1.0", "Two"),
    at("1.0.0", "Three"),
  ]);
  const of = (version: string, text: string) => brief([at(version, text)], {}, { contracts });
  expect(await of("1.0.0", "One")).toEqual([]);
  expect(await of("1.0.0", "Three")).toEqual(["contract constructor"]);
  expect(await of("1.2.0", "Three")).toEqual(["unrecorded constructor"]);
});

test("the rules need no Node module, and no Worker that only serves carries them", async () => {
  const inputs = async (entry: string, external: string[] = []) => {
    const options = {
      bundle: true,
      write: false,
      metafile: true,
      format: "esm",
      external,
    } as const;
    const { metafile } = await build({ ...options, entryPoints: [entry], conditions: ["workerd"] });
    return Object.keys(metafile.inputs).join();
  };
  expect(await inputs("shared/check/check.ts")).toContain("shared/check/labels.ts");
  expect(await inputs("shared/index.ts")).not.toContain("shared/check/");
});
