import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { standing } from "../../cli/registry/bases.ts";
import { useGateway } from "./setup.ts";

const world = useGateway();
const PRICES = { use: "price_history@1.0.0" };
const ORDERS = { use: "order_details@1.0.0" };

const post = (path: string, body: object, key = "editor") => world.api(key, "POST", path, body);
const get = (path: string) => world.ok("reader", "GET", path);
const narrowed = (spec: object, base = ORDERS.use) => ({ kind: "narrow", base, spec });
const save = async (spec: object, from?: string, base?: string) =>
  (await post("/versions", { definition: narrowed(spec, base), from })).body;
const publish = async (agent: string, base: number, toolset: object, key?: string) =>
  (await post(`/agents/${agent}`, { base, toolset: { tools: [PRICES], ...toolset } }, key)).body;
const approve = ({ agent, number, digest }: any, key = "approver") =>
  post(`/agents/${agent}/${number}/approve`, { digest }, key);
const statuses = async (agent: string) =>
  (await get(`/agents/${agent}`)).map(({ status }: any) => status);
const paths = (fields: any[]): string[] => fields.map(({ path }) => path);

describe("specs", () => {
  test("two editors of one tool both reach the agent, whoever publishes last", async () => {
    const spec = { name: "shared", pick: ["status", "carrier"] };
    const { ref } = await save(spec);
    await approve(await publish("shares", 0, { tools: [{ use: ref }] }));
    const first = await save({ ...spec, description: "Reworded." }, ref);
    const second = await save({ ...spec, pick: ["status"] }, ref);
    expect(second).toMatchObject({ ref: "shared@2.0.0", mergedWith: "shared@1.0.1" });
    expect(second.definition.spec).toEqual({ ...spec, description: "Reworded.", pick: ["status"] });
    for (const { ref: use } of [second, first]) {
      const { body } = await post("/agents/shares/tools", { base: 1, action: "use", use });
      expect(body.toolset.tools).toEqual([{ use: second.ref }]);
    }
    const { error } = await save({ ...spec, description: "Other words." }, ref);
    expect(error).toMatchObject({
      head: second.ref,
      conflicts: [{ path: ["spec", "description"], mine: "Other words.", theirs: "Reworded." }],
      merged: { spec: { pick: ["status"] } },
    });
  });

  test("two editors each drop another field of one object", async () => {
    const { ref } = await save({ name: "parts", pick: ["items"] });
    const without = (name: string) => ({
      name: "parts",
      pick: ["sku", "name", "quantity", "unit_price_cents"].flatMap((one) =>
        one === name ? [] : `items.${one}`,
      ),
    });
    await save(without("sku"), ref);
    expect(paths((await save(without("name"), ref)).fields)).toEqual([
      "items.quantity",
      "items.unit_price_cents",
    ]);
  });

  test("a pack and examples follow renames, and what no longer fits is named", async () => {
    const spec = { name: "packed", pick: ["status", "carrier"], examples: [{ order_id: "1001" }] };
    const { ref } = await save(spec);
    const one = { user: "Where is 1001?", tool: "packed", arguments: { order_id: "1001" } };
    const cases = [
      { ...one, name: "state", output: { status: "shipped" } },
      { ...one, name: "who", output: { carrier: "UPS" } },
    ];
    await world.ok("editor", "PUT", `/versions/${ref}/pack`, { worker: "gateway", cases });
    const edit = { name: "repacked", pick: ["status"], rename: { status: "state" } };
    const next = await save({ ...spec, ...edit, arguments: { order_id: { name: "number" } } }, ref);
    expect(next.definition.spec.examples).toEqual([{ number: "1001" }]);
    expect(next.warnings).toEqual([expect.stringContaining('"who" stays behind')]);
    expect((await get(`/versions/${next.ref}`)).pack.cases).toMatchObject([
      { tool: ["repacked"], arguments: { number: { exact: "1001" } }, output: { state: {} } },
    ]);
    const versions = [{ ref: "packed@9.0.0", definition: narrowed(spec) }];
    const { body } = await post("/import", { format: 1, versions, revisions: [] });
    expect(body[0].warning).toContain("no eval pack");
  });

  test("each field of a union goes alone, and a reviewer sees them all", async () => {
    const base = "search_everywhere@1.0.0";
    const all = paths((await get(`/versions/${base}`)).fields);
    expect(all.filter((path) => path.startsWith("results."))).toHaveLength(8);
    for (const gone of all) {
      const pick = all.filter((path) => path !== gone);
      const { body } = await post("/preview", narrowed({ pick }, base));
      expect(paths(body.fields).toSorted()).toEqual(pick.toSorted());
    }
    const found = async (pick: string[]) => {
      const trial = { tool: narrowed({ pick }, base), arguments: { text: "anvil" } };
      return (await post("/try", trial)).body.result.structuredContent.results;
    };
    const whole = await found(all);
    expect(whole.map(({ item }: any) => item)).toContainEqual(
      expect.objectContaining({ stock: expect.any(Number) }),
    );
    expect(await found(all.filter((path) => path !== "results.item.stock"))).toEqual(
      whole.map((one: any) => ({ ...one, item: { ...one.item, stock: undefined } })),
    );
    const { ref } = await save({ pick: all.slice(1) }, undefined, base);
    const labels = (await get(`/versions/${ref}/changes/${ORDERS.use}`)).map(
      ({ label }: any) => label,
    );
    expect(labels).toEqual(expect.arrayContaining(all.slice(1).map((path) => `Returns ${path}`)));
  });

  test("a taken name is refused, and a base's own name makes a variant", async () => {
    await save({ name: "mine" });
    for (const name of ["mine", "search_orders"])
      expect((await save({ name })).error.problems).toEqual([
        { path: ["spec", "name"], message: expect.stringContaining("is taken") },
      ]);
    expect((await save({ pick: ["status"] })).ref).toBe("order_details_variant@1.0.0");
    expect((await save({ pick: ["carrier"] })).ref).toBe("order_details_variant_2@1.0.0");
    const lower = { definition: narrowed({ name: "mine" }), from: "mine@1.0.0", version: "0.9.0" };
    expect((await post("/versions", lower)).body.error.problems[0].path).toEqual(["version"]);
  });

  test("a fixed value wins over a default, and must pass every guard under it", async () => {
    const tool = narrowed({ arguments: { order_id: { default: "1002", fixed: "1001" } } });
    const { body } = await post("/try", { tool, arguments: {} });
    expect(body).toMatchObject({ result: { structuredContent: { carrier: "UPS" } }, raw: null });
    expect(Math.min(body.tokens, body.definitionTokens)).toBeGreaterThan(10);

    const guard = { oneOf: ["1001"] };
    const { ref } = await save({ name: "guarded", arguments: { order_id: { name: "id", guard } } });
    const own = await save({ arguments: { order_id: { guard, fixed: "7" } } });
    expect(own.error.problems[0].path).toEqual(["spec", "arguments", "order_id", "fixed"]);
    const over = (fixed: string) => save({ arguments: { id: { fixed } } }, undefined, ref);
    expect((await over("7")).error.message).toContain("every call would fail");
    expect((await over("1001")).ref).toBe("guarded_variant@1.0.0");
  });

  test.each([
    [
      { arguments: { order_id: { hide: true } } },
      ["arguments", "order_id", "fixed"],
      "give it a fixed value",
    ],
    [
      { arguments: { order_id: { default: 7 } } },
      ["arguments", "order_id", "default"],
      "The default of",
    ],
    [{ pick: ["nothing"] }, ["pick"], "The output has no field"],
    [{ examples: [{ id: "1" }] }, ["examples"], "Example 1 does not match"],
    [{ description: "" }, ["description"], "Must not be empty."],
  ])("the error of %j stands at its field", async (spec, path, words) => {
    expect((await save(spec)).error.problems).toEqual([
      { path: ["spec", ...path], message: expect.stringContaining(words) },
    ]);
  });
});

describe("toolsets", () => {
  test("a change builds on one that waits, and either can be approved first", async () => {
    const tools = [ORDERS];
    for (const agent of ["in-turn", "at-once"]) {
      const first = await publish(agent, 0, { tools, callers: ["a"] }, "both");
      const second = await publish(agent, 0, { tools, instructions: "Hello." });
      expect(second.toolset).toMatchObject({ callers: ["a"], instructions: "Hello." });
      expect(await get(`/agents/${agent}/2`)).toMatchObject({ from: 0, includes: [1] });
      expect((await approve(second, "both")).status).toBe(403);
      if (agent === "in-turn") await approve(first);
      expect((await approve(second)).status).toBe(200);
    }
    expect(await statuses("in-turn")).toEqual(["live", "replaced"]);
    expect(await statuses("at-once")).toEqual(["live", "included"]);
    const history = await get("/agents/at-once");
    expect(standing(history[1].toolset, history, [history[1].digest])).toBe("behind");
  });

  test.each([
    ["promote", "stop"],
    ["stop", "promote"],
  ])("%s and %s of one split conflict", async (first, second) => {
    const { ref: use } = await save({ description: "Gives past prices." }, undefined, PRICES.use);
    await publish(first, 0, { tools: [{ ...PRICES, split: { use, percent: 10 } }] });
    const end = (action: string) => post(`/agents/${first}/tools`, { base: 1, action, use });
    expect((await end(first)).status).toBe(200);
    expect((await end(second)).body.error?.conflicts).toMatchObject([
      { path: ["tools", "price_history"] },
    ]);
  });

  test("a rename does not bring back a tool that another editor took away", async () => {
    const old = await save({ name: "old_name" }, undefined, PRICES.use);
    const next = await save({ name: "new_name" }, old.ref, PRICES.use);
    const edits = { removes: [PRICES], renames: [PRICES, { use: next.ref }] };
    for (const [agent, tools] of Object.entries(edits)) {
      await publish(agent, 0, { tools: [PRICES, { use: old.ref }] });
      await publish(agent, 1, { tools });
      const other = tools === edits.removes ? edits.renames : edits.removes;
      expect((await publish(agent, 1, { tools: other })).error?.conflicts).toMatchObject([
        { path: ["tools", "new_name"] },
      ]);
      expect((await publish(agent, 1, { tools: [{ use: old.ref }] })).toolset.tools).toEqual(
        tools.slice(1),
      );
    }
  });

  test("the pack of an older version, or of a deployed one, is carried too", async () => {
    const { ref } = await save({ name: "late" });
    await save({ name: "late", title: "Late" }, ref);
    const cases = [{ name: "asks", user: "Where is 1001?", tool: "late" }];
    await world.ok("editor", "PUT", `/versions/${ref}/pack`, { worker: "gateway", cases });
    expect((await save({ name: "late", pick: ["status"] }, ref)).pack?.cases).toHaveLength(1);
    const own = { worker: "gateway", cases: [{ ...cases[0], tool: "price_history" }] };
    await world.ok("editor", "PUT", `/versions/${PRICES.use}/pack`, own);
    const variant = await save({ name: "prices" }, PRICES.use, PRICES.use);
    expect(variant.pack?.cases).toMatchObject([{ tool: ["prices"] }]);
  });

  test("a rejection keeps who, when and why, and what was built on it can be redone without it", async () => {
    await publish("refused", 0, { tools: [ORDERS], callers: ["a"] });
    const { toolset } = await publish("refused", 1, { tools: [ORDERS, PRICES], callers: ["a"] });
    const { body } = await post("/agents/refused/1/reject", { reason: "Too wide." }, "approver");
    expect(body.overtakes).toEqual([2]);
    const redone = await post("/agents/refused/merge", { toolset, base: 1 });
    expect(redone.body).toEqual({
      base: 0,
      conflicts: [],
      toolset: { callers: [], scopes: [], tools: [PRICES] },
    });
    await post("/agents/refused/2/reject", { reason: "Not yet." }, "approver");
    expect((await get("/agents")).filter(({ agent }: any) => agent === "refused")).toMatchObject([
      {
        status: "rejected",
        rejected_by: "approver",
        rejected_at: expect.stringMatching(/Z$/),
        reason: "Not yet.",
      },
    ]);
  });

  test("a review shows a new order, single words and callers exactly", async () => {
    const lines = Array.from({ length: 30 }, (_, at) => `Rule number ${at} holds.`).join("\n");
    await approve(await publish("exact", 0, { tools: [PRICES, ORDERS], instructions: lines }));
    const instructions = lines.replace("1 holds", "1 fails").replace("28 holds", "28 bends");
    const { toolset } = await publish("exact", 1, {
      tools: [ORDERS, PRICES],
      instructions,
      callers: ["a, b", "CN=c,O=d"],
    });
    expect(toolset.callers).toEqual(["a", "b", "CN=c,O=d"]);
    const { changes, diff } = await get("/agents/exact/2");
    expect(changes.map(({ label }: any) => label)).toEqual(["Callers", "Instructions", "Order"]);
    const added = changes[1].words.filter((one: any) => one.added).map(({ value }: any) => value);
    expect(added).toEqual(["fails", "bends"]);
    expect(diff.at(-1)).toMatchObject({
      path: ["order"],
      after: ["order_details", "price_history"],
    });
  });

  test("an agent says when its tool is no longer deployed", async () => {
    await publish("breaks", 0, {});
    expect((await get("/agents/breaks"))[0].broken).toBeUndefined();
    const database = await world.workers.miniflare.getD1Database("REGISTRY", "gateway");
    const gone = (column: string) => `${column} = replace(${column}, 'price_history', 'gone')`;
    await database.exec(
      `UPDATE revisions SET ${gone("toolset")}, ${gone("definitions")} WHERE agent = 'breaks'`,
    );
    const listed = (await get("/agents")).find(({ agent }: any) => agent === "breaks");
    expect(listed.broken).toContain("gone@1.0.0 is no longer deployed");
  });
});

describe("no interleaving of two editors loses a change unannounced", () => {
  const START = ["a", "b", "c", "d"];
  const line = fc.nat(START.length - 1);
  // In a step, either editor or both at once save a line of what they last opened.
  const turn = fc.record({ line, reopens: fc.boolean() });
  const steps = fc.array(fc.tuple(fc.option(turn, { freq: 3 }), fc.option(turn, { freq: 3 })), {
    minLength: 2,
    maxLength: 4,
  });
  interface Opened {
    at: any;
    text: string;
  }
  const subjects = {
    toolset: (name: string, tools = [PRICES]) => ({
      write: (text: string, base = 0) => publish(name, base, { tools, instructions: text }),
      async open(): Promise<Opened> {
        const { base, toolset } = await get(`/agents/${name}/head`);
        return { at: base, text: toolset.instructions };
      },
    }),
    waiting: (name: string): any => subjects.toolset(name, [ORDERS]),
    spec: (name: string) => ({
      write: (text: string, from?: string) => save({ name, description: text }, from),
      async open(): Promise<Opened> {
        const [{ ref }] = (await get(`/versions/${name}@1.0.0`)).family;
        return { at: ref, text: (await get(`/versions/${ref}`)).definition.spec.description };
      },
    }),
  };

  test.each(["toolset", "waiting", "spec"] as const)("of a %s", async (kind) => {
    let count = 0;
    const seen = new Set<string>();
    const property = fc.asyncProperty(steps, async (plan) => {
      const { write, open } = subjects[kind](`${kind}_${count++}`);
      await write(START.join("\n"));
      const opened: Opened[] = [await open(), await open()];
      const expected = [...START];
      for (const step of plan) {
        for (const [editor, one] of step.entries()) if (one?.reopens) opened[editor] = await open();
        const before = [...expected];
        const saves = step.map(async (one, editor) => {
          if (!one) return;
          const lines = opened[editor]!.text.split("\n");
          const [was, word] = [lines[one.line], `word${count++}`];
          const answer = await write(lines.with(one.line, word).join("\n"), opened[editor]!.at);
          seen.add(answer.error ? "conflict" : answer.mergedWith ? "merged" : "saved");
          if (answer.error) {
            expect(answer.error.conflicts).toHaveLength(1);
            // Only a line that the other has changed, or is changing, may conflict.
            expect(was !== before[one.line] || step[1 - editor]?.line === one.line).toBe(true);
            return;
          }
          // It replaced only what its editor had seen.
          expect(expected[one.line]).toBe(was);
          expected[one.line] = word;
        });
        await Promise.all(saves);
        expect((await open()).text).toBe(expected.join("\n"));
      }
    });
    await fc.assert(property, { seed: 20, numRuns: 8, endOnFailure: true });
    expect([...seen].toSorted()).toEqual(["conflict", "merged", "saved"]);
  });
});
