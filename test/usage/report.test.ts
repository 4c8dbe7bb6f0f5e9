import { join } from "node:path";
import { narrow } from "toolmask";
import { parsePack } from "toolmask/evals";
import type { UsageReport } from "toolmask/usage";
import { beforeAll, describe, expect, test } from "vitest";
import { checkout, toolmask } from "../cli/project.ts";
import { KEYS, useGateway } from "../registry/setup.ts";
import { keyEntry } from "../support/clients.ts";
import { served } from "../support/in-process.ts";
import { masks } from "./fixture/masks.ts";

const world = useGateway({
  config: join(import.meta.dirname, "fixture/wrangler.toml"),
  vars: { TOOLMASK_API_KEYS: [...KEYS, keyEntry("admin", "admin", ["toolmask:admin"])] },
});

async function call(url: string, chat: string, name: string, args: object): Promise<any> {
  const response = await fetch(url, {
    method: "POST",
    headers: {
      authorization: "Bearer bot",
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "x-conversation-id": chat,
    },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name, arguments: args },
    }),
  });
  return response.text();
}

/** One conversation of a model that falls for each weakness, and then corrects itself. */
function script(turn: number): [tool: string, args: object][] {
  const plan: ([string, object] | false)[] = [
    // A healthy tool sees a slip or a request for a field now and then.
    turn === 3 && ["healthy", { id: true }],
    turn === 7 && ["healthy", { id: "1", verbose: true }],
    ["healthy", { id: "1", ...(turn % 3 === 0 && { fields: ["body"] }) }],
    ["hides_owner", { id: "1", fields: ["owner"] }],
    turn % 2 === 0 && ["vague_state", { state: "private-value", team: "private-team" }],
    ["vague_state", { state: "OPEN" }],
    turn % 2 === 0 && ["odd_name", { query: "private-value" }],
    ["odd_name", { q: "printer" }],
    turn % 2 === 0
      ? ["lacks_parts", { team: "private-team" }]
      : ["lacks_parts", { fields: ["due"] }],
    ["lacks_parts", {}],
    ["too_long", {}],
    turn % 2 === 0 && ["close_ticket", { id: "1" }],
    turn === 5 && ["helthy", {}],
  ];
  return plan.filter((step) => step !== false);
}

async function play(url: string, conversations: number): Promise<void> {
  await Promise.all(
    Array.from({ length: conversations }, async (_, turn) => {
      for (const [tool, args] of script(turn)) await call(url, `chat-${turn}`, tool, args);
    }),
  );
}

describe("a Worker", () => {
  const read = (key: string, query = "") =>
    fetch(`${world.workers.origin}/desk/usage${query}`, {
      headers: { authorization: `Bearer ${key}` },
    });
  let report: UsageReport;
  beforeAll(async () => {
    await play(world.workers.url("desk"), 26);
    await call(world.workers.url("desk"), "last", "vague_state", {
      state: "OPEN",
      tags: { "private-key": 1 },
    });
    report = await (await read("admin")).json();
  });

  test("finds each planted weakness, and nothing in the healthy tool", () => {
    expect(
      report.suggestions
        .map(({ tool, title, evidence }) => `${tool}: ${title} ${evidence.count}/${evidence.of}`)
        .sort(),
    ).toEqual([
      "close_ticket: Add the tool close_ticket. 13/225",
      "hides_owner: Send owner unasked. 26/26",
      "lacks_parts: Add the argument team. 13/52",
      "lacks_parts: Add the field due. 13/52",
      "odd_name: Rename the argument q to query. 13/39",
      "too_long: Lower the default of limit to 24. 26/26",
      "unused: Drop the tool unused. 0/211",
      "vague_state: Reword the argument state. 13/40",
    ]);
  });

  test("gives specs that mend them", async () => {
    const mended = report.suggestions.flatMap(({ tool, spec }) =>
      spec
        ? narrow(
            masks.find(({ name }) => name === tool)!,
            spec as never,
          )
        : [],
    );
    const { call, tools } = await served(mended);
    expect((await call("hides_owner", { id: "1" })).data).toEqual({
      id: "1",
      title: "Printer",
      owner: "support",
    });
    expect((await call("odd_name", { query: "printer" })).isError).toBeFalsy();
    expect((await call("too_long")).text).not.toContain("Cut");
    expect(
      tools.find(({ name }) => name === "vague_state")!.inputSchema.properties!.state,
    ).toMatchObject({
      description: 'The state. It must be one of ["OPEN","DONE"]. Example: "OPEN"',
    });
  });

  test("counts calls, errors, recovery and tokens, over time too", () => {
    const vague = report.tools.find(({ tool }) => tool === "vague_state")!;
    expect(vague).toMatchObject({
      calls: 40,
      errorsByKind: [{ name: "input", count: 14 }],
      recovery: { retried: 13, recovered: 13 },
      invalid: [
        { path: "state", rule: "enum", count: 13 },
        { path: "tags.*", rule: "type", count: 1 },
      ],
    });
    expect(vague.errorRate.low).toBeCloseTo(0.221, 2);
    expect(vague.tokens.sent).toBeGreaterThan(40 * 15);
    expect(report.total.series).toHaveLength(8);
    expect(report.total.series.reduce((sum, { calls }) => sum + calls, 0)).toBe(report.total.calls);
  });

  test("keeps and logs no value, and tells conversations apart", async () => {
    const records = () =>
      world.workers.logs.filter((line) => line.includes('"mask":"hides_owner"'));
    await expect.poll(records).toHaveLength(26);
    expect(new Set(records().map((line) => JSON.parse(line).conversation)).size).toBe(26);
    expect(JSON.stringify([report, world.workers.logs])).not.toMatch(/private-|chat-/);
  });

  test("answers only an operator, and names a bad period", async () => {
    expect([(await read("bot")).status, (await read("nobody")).status]).toEqual([403, 401]);
    expect(await (await read("admin", "?since=lately")).text()).toContain("a span such as 12h");
  });

  test("is read by `toolmask report`, which turns a failure into a case", async () => {
    const run = (...args: string[]) =>
      toolmask(checkout, ["report", "desk", "--url", world.workers.url("desk"), ...args], {
        TOOLMASK_KEY: "admin",
      });
    const { stdout } = await run();
    expect(stdout).toMatch(/vague_state@1\.0\.0 +40 +14 +13\/13 .* input 14\n/);
    expect(stdout).toContain('narrow(mask, {"show":["id","title","owner"]})');
    const [, id] = /(\w+) {2}vague_state@1\.0\.0: state \(enum\)/.exec(stdout)!;
    const made = await run("--case", id!, "--user", "What is: open?");
    expect(parsePack(`worker: desk\n${made.stdout}`, "a.eval.yaml").pack.cases).toMatchObject([
      { tool: ["vague_state"], conversation: [{ user: "What is: open?" }] },
    ]);
  });
});

describe("a gateway", () => {
  const usage = (key = "editor"): Promise<UsageReport> =>
    world.ok(key, "GET", "/usage?since=2h&agent=desk");
  beforeAll(async () => {
    const spec = {
      arguments: { state: { name: "status" }, team: { hide: true }, tags: { fixed: {} } },
    };
    await world.narrow("by_status@1.0.0", spec, "vague_state@1.0.0");
    await world.publish("desk", {
      tools: [{ use: "by_status@1.0.0" }, { use: "hides_owner@1.0.0" }],
    });
    const url = `${world.base}/agents/desk/mcp`;
    for (let turn = 0; turn < 10; turn++) {
      await call(url, "a", "vague_state", { status: "open", team: "a", tags: {} });
      await call(url, "a", "hides_owner", { id: "1", fields: ["owner"] });
    }
    await call(url, "a", "hides_owner", { id: "7", fields: ["owner"], deep: true });
    await world.ok("editor", "POST", "/try", { tool: "healthy@1.0.0", arguments: { id: "1" } });
  });

  test("edits a variant's own spec, and never frees a fixed argument", async () => {
    const { suggestions } = await usage();
    const draftFor = (name: string) => suggestions.find(({ subject }) => subject === name)!.draft;
    expect(draftFor("status")).toMatchObject({
      from: "by_status@1.0.0",
      definition: {
        base: "vague_state@1.0.0",
        spec: {
          arguments: { state: { name: "status", description: expect.stringContaining("DONE") } },
        },
      },
    });
    expect(draftFor("team")!.definition.spec.arguments!.team).toEqual({});
    expect(draftFor("tags")).toBeUndefined();
  });

  test("makes the new version in one step, with a failure as its eval case", async () => {
    const { suggestions, failures } = await usage();
    const failure = failures.find(({ tool }) => tool === "hides_owner")!;
    const { pack } = await world.ok("editor", "POST", `/usage/failures/${failure.id}/case`, {
      user: "Who has 7?",
    });
    expect(pack.cases[0].arguments).toEqual({ id: { exact: "7" }, fields: { exact: ["owner"] } });
    const apply = `/usage/suggestions/${suggestions.find(({ kind }) => kind === "show_field")!.id}/apply`;
    expect((await world.api("reader", "POST", apply, {})).status).toBe(403);
    expect(await world.ok("editor", "POST", apply, { pack })).toMatchObject({
      ref: "hides_owner_variant@1.0.0",
      pack,
    });
  });

  test("`toolmask report --apply` keeps what an earlier suggestion changed", async () => {
    const saved = [];
    for (const { id, subject } of (await usage()).suggestions) {
      if (!["status", "team"].includes(subject!)) continue;
      const args = ["report", "--url", world.base, "--agent", "desk", "--apply", id, "--json"];
      const { stdout, stderr } = await toolmask(checkout, args, { TOOLMASK_KEY: "editor" });
      expect(stderr).toBe("");
      saved.push(JSON.parse(stdout).ref);
    }
    expect(saved).toHaveLength(2);
    const { contract } = await world.ok("reader", "GET", `/versions/${saved[1]}`);
    expect(contract.tool.inputSchema.properties).toMatchObject({
      status: { description: expect.stringContaining("DONE") },
      team: { type: "string" },
    });
  });

  test("a suggestion that comes with a pack keeps the evals of later versions", async () => {
    const { suggestions } = await usage();
    const { id, draft } = suggestions.find(({ subject }) => subject === "team")!;
    const { spec } = draft!.definition;
    const packOf = (name: string, tool: string) => ({
      worker: "gateway",
      cases: [{ name, user: "Which are open?", tool }],
    });
    const { contract, definition } = await world.ok("reader", "GET", `/versions/${draft!.from}`);
    await world.ok("editor", "PUT", "/versions/by_status@9.0.0", {
      definition: { ...definition, spec: { ...definition.spec, name: "renamed" } },
      pack: packOf("kept", "renamed"),
    });
    const saved = await world.ok("editor", "POST", `/usage/suggestions/${id}/apply`, {
      pack: packOf("added", contract.tool.name),
    });
    expect(saved).toMatchObject({
      mergedWith: "by_status@9.0.0",
      definition: { spec: { ...spec, name: "renamed" } },
      pack: { cases: ["added", "kept"].map((name) => ({ name, tool: ["renamed"] })) },
    });
    const [one] = packOf("unfit", contract.tool.name).cases;
    const only = { ...definition.spec, pick: ["id"] };
    await world.ok("editor", "PUT", "/versions/by_status@10.0.0", {
      definition: { ...definition, spec: only },
    });
    await world.ok("editor", "PUT", `/versions/${draft!.from}/pack`, {
      worker: "gateway",
      cases: [{ ...one, output: { title: "Printer" } }],
    });
    const args = ["report", "--url", world.base, "--apply", id];
    const { stderr } = await toolmask(checkout, args, { TOOLMASK_KEY: "editor" });
    expect(stderr).toContain('warning: The eval "unfit" stays behind');
  });

  test("counts each side of a split, and no trial", async () => {
    await world.narrow("other@1.0.0", { description: "Reads a ticket." }, "healthy@1.0.0");
    await world.publish("split", {
      tools: [{ use: "healthy@1.0.0", split: { use: "other@1.0.0", percent: 50 } }],
    });
    for (let turn = 0; turn < 12; turn++)
      await call(`${world.base}/agents/split/mcp`, `chat-${turn}`, "healthy", { id: "1" });
    const { tools, total }: UsageReport = await world.ok("reader", "GET", "/usage?tool=healthy");
    expect(tools.map(({ version, calls }) => [version, calls > 0])).toEqual([
      ["1.0.0", true],
      ["1.0.0+other", true],
    ]);
    expect(total.calls).toBe(12);
  });

  test("shows recorded arguments only to those who may reach real data", async () => {
    expect(JSON.stringify(await usage())).toContain('"status":"open"');
    expect(JSON.stringify((await usage("reader")).failures)).not.toContain("open");
    expect((await world.api("bot", "GET", "/usage")).status).toBe(403);
  });
});
