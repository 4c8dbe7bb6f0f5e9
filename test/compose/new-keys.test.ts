import * as fc from "fast-check";
import { expect, test } from "vitest";
import { newKeys } from "../../shared/compose/collection/new-keys.ts";

test("a key is new exactly once, in any order", async () => {
  const numbers = fc.array(fc.integer({ min: -6, max: 6 }));
  const sorted = numbers.map((keys) => keys.toSorted((a, b) => a - b));
  const texts = fc.array(fc.constantFrom("", "1", "10", "9", "a", "B"));
  await fc.assert(
    fc.property(fc.oneof(numbers, sorted, texts), (keys: (number | string)[]) => {
      expect(keys.filter(newKeys())).toEqual([...new Set(keys)]);
    }),
    { seed: 16, numRuns: 500 },
  );
});
