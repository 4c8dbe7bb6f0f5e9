import * as fc from "fast-check";
import { callMask, defineMask, fn, secret, systemArg } from "toolmask";
import * as v from "valibot";
import { expect, test } from "vitest";
import { toResult } from "../../shared/mask/budget.ts";
import { toTool } from "../../shared/mask/tool.ts";
import { builder } from "../../shared/registry/catalog.ts";
import { Refused, Spec } from "../../shared/registry/records.ts";

const made: any[] = [];
const Input = v.strictObject({
  id: v.pipe(v.string(), v.regex(/^[a-z]+$/)),
  limit: v.optional(v.pipe(v.number(), v.maxValue(10))),
  page: v.optional(v.number()),
  names: v.optional(v.array(v.string())),
  filter: v.optional(v.strictObject({ state: v.picklist(["open", "closed"]) })),
});
const read = (effect: "read" | "write") =>
  fn({
    name: "read",
    effect,
    labels: ["private"],
    run: (sent: object) => (
      made.push(sent),
      { title: "root", secret: "TRIMMED", rows: [{ name: `a${made.length}`, secret: "TRIMMED" }] }
    ),
  });
const baseThat = (effect: "read" | "write") =>
  defineMask({
    name: "base",
    version: "1.0.0",
    description: "Base.",
    input: Input,
    system: {
      tenant: systemArg({ header: "x-tenant-id" }),
      key: systemArg({ env: secret("KEY") }),
    },
    output: v.object({ title: v.string(), rows: v.array(v.object({ name: v.string() })) }),
    uses: { read: read(effect) },
    scopes: ["orders"],
    guards: [({ input }) => (input.id === "root" ? "Not root." : undefined)],
  }).run(({ input, system, call }) => call.read({ input, tenant: system.tenant }));
const bases = { read: baseThat("read"), write: baseThat("write") };
const env = { KEY: "key-0123456789" };

const some = <Value>(...values: Value[]) => fc.constantFrom(...values);
const sparse = (fields: Record<string, fc.Arbitrary<unknown>>) =>
  fc
    .array(
      fc.oneof(
        ...Object.entries(fields).map(([key, values]) => values.map((value) => [key, value])),
      ),
      { maxLength: 2 },
    )
    .map(Object.fromEntries);
const value = some<unknown>(
  "abc",
  "abc",
  "root",
  "../x",
  5,
  99,
  "open",
  "all",
  null,
  { state: "open" },
  { state: "all" },
);
const name = some("id", "id", "limit", "filter", "tenant", "other");
const path = some(
  "title",
  "rows",
  "rows.name",
  "secret",
  "rows.secret",
  "secret?",
  "results",
  "a",
  "a.secret",
);

const narrowSpec = sparse({
  arguments: fc.dictionary(
    fc.oneof(name, some("filter.state")),
    sparse({
      name,
      hide: some(true),
      fixed: value,
      default: value,
      system: some("tenant", "other", "key"),
      enum: fc.array(value),
      maximum: some(3, 99),
      guard: some({}, { pattern: ".*" }),
    }),
    { maxKeys: 2 },
  ),
  pick: fc.array(path, { maxLength: 2 }),
  show: fc.array(path, { minLength: 1, maxLength: 2 }),
  rename: fc.dictionary(path, some("x", "title", "rows.x"), { maxKeys: 2 }),
  constants: some({ x: 1 }, { "rows.x": "root" }, { x: { kind: "secret", name: "KEY" } }),
  only: fc.array(name),
  scopes: some([], ["other"]),
  errors: some({ refused: "Fine." }, { default: "" }),
  structured: some(false),
  drop: some({ private: "No." }),
  guards: some([]),
  labels: some([]),
});
const source = fc.oneof(
  fc.record({
    from: some("input.id", "input.id", "input.other", "a.title", "a.secret", "a.rows.0.name"),
  }),
  fc.record({ value }),
);
const step = (stepName: string, mask: string) =>
  fc
    .tuple(
      source,
      sparse({
        "filter.state": source,
        names: fc.record(
          { from: some("a.rows.name", "a.rows.secret", "input.names"), unique: some(true) },
          { requiredKeys: ["from"] },
        ),
      }),
      sparse({
        optional: some(true),
        hide: some(true),
        merge: path,
        skipIf: some({ from: "input.id", equals: "abc" }),
      }),
    )
    .map(([id, wires, more]) => ({ name: stepName, mask, arguments: { id, ...wires }, ...more }));
const argument = some<object>(
  { name: "id", required: true },
  { name: "id", required: true },
  { fixed: "abc" },
  { fixed: "root" },
  { fixed: "../x" },
  { fixed: { kind: "secret", name: "KEY" } },
  { system: "tenant" },
  { system: "key" },
);
const collectionSpec = fc
  .tuple(
    argument,
    fc.dictionary(
      some("name", "x"),
      fc.record({
        from: some("name", "secret", ""),
        type: some("text", "json"),
        filter: some({}, { eq: "id" }, { eq: "tenant" }, { eq: "filter.state" }),
      }),
      { maxKeys: 1 },
    ),
    sparse({
      rows: path,
      pages: some(
        { by: "page", argument: "page" },
        { by: "page", argument: "page", size: { limit: 99 } },
        { by: "offset", argument: "limit" },
      ),
      limits: some({ pages: 3 }, { pages: 41 }, { rows: 1e6 }, { ms: 1e6 }, { bytes: 1e9 }),
      scopes: some([], ["other"]),
      drop: some({ private: "No." }),
    }),
  )
  .map(([id, columns, more]) => ({
    name: "table",
    description: "D.",
    arguments: { id },
    columns: { name: "text", other: { from: "secret" }, ...columns },
    ...more,
  }));
const specOver = (ref: string) =>
  fc.oneof(
    narrowSpec.map((spec) => ({ kind: "narrow", base: ref, spec })),
    collectionSpec.map((spec) => ({ kind: "collection", base: ref, spec })),
    fc
      .tuple(
        step("a", ref),
        step("b", ref),
        fc.boolean(),
        sparse({ unique: some<unknown>(true, "name", "secret") }),
      )
      .map(([a, b, parallel, more]) => ({
        kind: "combine",
        spec: { name: "both", description: "D.", parallel, steps: [a, b], ...more },
      })),
  );

test("no spec makes a call that its base refuses, reveals what it trims, or drops a guard, scope or label", async () => {
  const counts = { built: 0, reached: 0, guarded: 0, collections: 0, reshaped: 0 };
  const inputs = fc.array(
    fc.tuple(
      some("abc", "root"),
      fc.oneof(
        fc.dictionary(name, value, { maxKeys: 2 }),
        some<object>(
          {},
          { fields: ["title", "rows"] },
          { fields: ["secret"] },
          { group_by: ["other"] },
          { filters: [{ column: "name", op: "eq", value: "root" }] },
        ),
      ),
    ),
    { minLength: 4, maxLength: 4 },
  );
  await fc.assert(
    fc.asyncProperty(
      specOver("base@1.0.0"),
      specOver("one@1.0.0"),
      some("one@1.0.0", "two@1.0.0"),
      inputs,
      some<"read" | "write">("read", "read", "write"),
      async (one, two, ref, calls, effect) => {
        let mask;
        try {
          const definitions = {
            "base@1.0.0": { kind: "deployed" as const },
            "one@1.0.0": v.parse(Spec, one),
            "two@1.0.0": v.parse(Spec, two),
          };
          mask = builder(new Map([["base@1.0.0", bases[effect]]]), definitions)(ref);
        } catch (error) {
          if (error instanceof Refused || v.isValiError(error)) return;
          throw error;
        }
        counts.built++;
        const { kind, spec } = (ref === "one@1.0.0" ? one : two) as any;
        counts.collections += Number(kind === "collection");
        counts.reshaped += Number(Boolean(spec.show ?? spec.rename ?? spec.constants));
        for (const [limit, most] of Object.entries({
          pages: 40,
          rows: 50_000,
          ms: 20_000,
          bytes: 2 ** 25,
        }))
          expect(spec.limits?.[limit] ?? 0).toBeLessThanOrEqual(most);
        expect(mask).toMatchObject({
          effect,
          labels: ["private"],
          scopes: expect.arrayContaining(["orders"]),
        });
        const caller = {
          id: "c",
          host: false,
          claims: { tenant: "acme" },
          scopes: ["orders", "other"],
        };
        const required = mask.input.json.required ?? [];
        for (const [id, more] of calls) {
          const input: any = { ...Object.fromEntries(required.map((key) => [key, id])), ...more };
          made.length = 0;
          await expect(
            callMask(mask, input, { env, caller: { ...caller, scopes: ["other"] } }),
          ).rejects.toMatchObject({ kind: "forbidden" });
          expect(made).toEqual([]);
          const shown = await callMask(mask, input, { env, caller }).then(
            (output) => toResult(mask, { output, notes: [], fields: input.fields }),
            String,
          );
          expect(JSON.stringify([shown, toTool(mask).outputSchema])).not.toMatch(
            /TRIMMED|"secret":/,
          );
          for (const sent of made) {
            expect([v.is(Input, sent.input), sent.input.id === "root", sent.tenant]).toEqual([
              true,
              false,
              "acme",
            ]);
          }
          expect(JSON.stringify(made)).not.toContain(env.KEY);
          expect(made.length).toBeLessThanOrEqual(200);
          counts.reached += made.length;
          counts.guarded += Number(JSON.stringify(shown).includes("Not root."));
        }
      },
    ),
    { seed: 9, numRuns: 7000 },
  );
  const { collections, reshaped, ...all } = counts;
  expect(Math.min(...Object.values(all))).toBeGreaterThan(200);
  expect(Math.min(collections, reshaped)).toBeGreaterThan(50);
});

test("collections cannot multiply their pages past the bound on calls", () => {
  const over = (base: string, pages: object) => ({
    kind: "collection" as const,
    base,
    spec: { name: "table", description: "D.", columns: { name: "text" as const }, ...pages },
  });
  const build = builder(new Map([["base@1.0.0", bases.read]]), {
    "base@1.0.0": { kind: "deployed" },
    "one@1.0.0": over("base@1.0.0", {
      arguments: { id: { fixed: "a" } },
      pages: { by: "page", argument: "page" },
    }),
    "two@1.0.0": over("one@1.0.0", {
      pages: { by: "cursor", argument: "cursor", next: "next_cursor" },
    }),
  });
  expect(build("one@1.0.0").name).toBe("table");
  expect(() => build("two@1.0.0")).toThrow("could make 1600 calls");
});
