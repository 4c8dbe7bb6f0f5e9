import * as fc from "fast-check";
import { defineMask } from "toolmask";
import * as v from "valibot";
import { expect, test } from "vitest";
import { toResult } from "../../shared/mask/budget.ts";
import { textOf } from "../../shared/mask/result.ts";

const Output = v.object({
  id: v.string(),
  log: v.string(),
  pair: v.pipe(v.array(v.string()), v.minLength(2)),
  groups: v.array(v.object({ name: v.string(), items: v.array(v.number()) })),
});
const mask = defineMask({
  name: "m",
  version: "1.0.0",
  description: "D.",
  input: v.object({}),
  output: Output,
  budget: 2500,
}).run(() => ({}) as never);

const text = fc
  .tuple(fc.string({ unit: fc.constantFrom("a", "\n", '"', "😀"), maxLength: 9 }), fc.nat(900))
  .map(([unit, count]) => unit.repeat(count));
const items = fc.nat(900).map((length) => Array.from({ length }, (_, index) => index));
const outputs = fc.record({
  id: fc.uuid(),
  log: text,
  pair: fc.array(text, { minLength: 2, maxLength: 4 }),
  groups: fc.array(fc.record({ name: fc.string(), items })),
});

test("a cut result fits, is valid, holds only beginnings and says so", async () => {
  await fc.assert(
    fc.property(outputs, (output) => {
      const result = toResult(mask, { output, notes: [] });
      const { note, ...data } = result.structuredContent as any;
      expect(textOf(result.content[0]!).length).toBeLessThanOrEqual(2500);
      expect(v.is(Output, data)).toBe(true);
      expect(data.id).toBe(output.id);
      expect(output.log.startsWith(data.log) && data.log.isWellFormed()).toBe(true);
      data.groups.forEach((group: any, index: number) => {
        expect(group.items).toEqual(output.groups[index]!.items.slice(0, group.items.length));
      });
      expect(note === undefined).toBe(JSON.stringify(data) === JSON.stringify(output));
    }),
    { seed: 1, numRuns: 300 },
  );
});
