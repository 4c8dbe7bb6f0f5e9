import * as fc from "fast-check";
import { callMask, defineMask, fn, systemArg } from "toolmask";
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
  filter: v.optional(v.strictObject({ state: v.picklist(["open", "closed"]) })),
});
const read = fn({
  name: "read",
  effect: "write",
  labels: ["private"],
  run: (sent: object) => (
    made.push(sent),
    { title: "root", secret: "TRIMMED", rows: [{ name: "a", secret: "TRIMMED" }] }
  ),
});
const base = defineMask({
  name: "base",
  version: "1.0.0",
  description: "Base.",
  input: Input,
  system: { tenant: systemArg({ header: "x-tenant-id" }) },
  output: v.object({ title: v.string(), rows: v.array(v.object({ name: v.string() })) }),
  uses: { read },
  scopes: ["orders"],
  guards: [({ input }) => (input.id === "root" ? "Not root." : undefined)],
}).run(({ input, system, call }) => call.read({ input, tenant: system.tenant }));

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
      system: some("tenant", "other"),
      enum: fc.array(value),
      maximum: some(3, 99),
      guard: some({}, { pattern: ".*" }),
    }),
    { maxKeys: 2 },
  ),
  pick: fc.array(path, { maxLength: 2 }),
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
        optional: some(true),
        hide: some(true),
        merge: path,
        skipIf: some({ from: "input.id", equals: "abc" }),
      }),
    )
    .map(([id, more]) => ({ name: stepName, mask, arguments: { id }, ...more }));
const specOver = (ref: string) =>
  fc.oneof(
    narrowSpec.map((spec) => ({ kind: "narrow", base: ref, spec })),
    fc.tuple(step("a", ref), step("b", ref), fc.boolean()).map(([a, b, parallel]) => ({
      kind: "combine",
      spec: { name: "both", description: "D.", parallel, steps: [a, b] },
    })),
  );

test("no spec makes a call that its base refuses, reveals what it trims, or drops a guard, scope or label", async () => {
  const counts = { built: 0, reached: 0, guarded: 0 };
  const inputs = fc.array(
    fc.tuple(some("abc", "root"), fc.dictionary(name, value, { maxKeys: 2 })),
    { minLength: 4, maxLength: 4 },
  );
  await fc.assert(
    fc.asyncProperty(
      specOver("base@1.0.0"),
      specOver("one@1.0.0"),
      some("one@1.0.0", "two@1.0.0"),
      inputs,
      async (one, two, ref, calls) => {
        let mask;
        try {
          const definitions = {
            "base@1.0.0": { kind: "deployed" as const },
            "one@1.0.0": v.parse(Spec, one),
            "two@1.0.0": v.parse(Spec, two),
          };
          mask = builder(new Map([["base@1.0.0", base]]), definitions)(ref);
        } catch (error) {
          if (error instanceof Refused || v.isValiError(error)) return;
          throw error;
        }
        counts.built++;
        expect(mask).toMatchObject({
          effect: "write",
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
          const input = { ...Object.fromEntries(required.map((key) => [key, id])), ...more };
          made.length = 0;
          await expect(
            callMask(mask, input, { caller: { ...caller, scopes: ["other"] } }),
          ).rejects.toMatchObject({ kind: "forbidden" });
          expect(made).toEqual([]);
          const shown = await callMask(mask, input, { caller }).then(
            (output) => toResult(mask, { output, notes: [] }),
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
          counts.reached += made.length;
          counts.guarded += Number(JSON.stringify(shown).includes("Not root."));
        }
      },
    ),
    { seed: 9, numRuns: 4000 },
  );
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(200);
});
