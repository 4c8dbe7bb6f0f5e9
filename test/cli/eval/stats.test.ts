import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { Trial } from "../../../cli/eval/run.ts";
import { amount, mean, rate, rateDifference } from "../../../cli/eval/stats.ts";
import { summarise } from "../../../cli/eval/summary.ts";

/** Each digit is a case that always passes or always fails. */
const trials = (passes: string, repeats: number, more: Partial<Trial> = {}): Trial[] =>
  passes.split("").flatMap((pass, index) =>
    Array.from({ length: repeats }, (_, repeat) => ({
      pack: "a",
      case: `case ${index}`,
      tools: "own",
      model: "m",
      repeat,
      score: { pass: pass === "1", ms: 100 * index + (more.tools ? 7 : 0), calls: [] },
      ...more,
    })),
  );
const near = (low: number, high: number) => ({
  low: expect.closeTo(low, 3),
  high: expect.closeTo(high, 3),
});

test("intervals match the textbook's", () => {
  expect(rate([1, 1, 1, 1, 1, 1, 1, 1, 0, 0])).toMatchObject(near(0.4902, 0.9433));
  expect(amount([1, 2, 3, 4, 5])).toMatchObject(near(1.037, 4.963));
  expect(amount([5])).toMatchObject({ low: null, high: null });
});

test("repeating the same cases does not narrow an interval", () => {
  const [once, often] = [1, 50].map((repeats) => summarise(trials("11110", repeats), 0).arms[0]);
  expect(often).toEqual(once);
});

test.each([0, 0.5, 1])(
  "intervals cover the truth when repeats share a fate with chance %d",
  async (tie) => {
    const draws = await fc.sample(fc.noBias(fc.integer({ min: 0, max: 9999 })), {
      seed: 8,
      numRuns: 120_000,
    });
    const chance = (p: number) => Number(draws.pop()! < p * 10_000);
    const share = (p: number) => (chance(tie) ? chance(p) : mean([p, p, p].map(chance)));
    const runs = Array.from({ length: 500 }, () => {
      const pairs = Array.from({ length: 15 }, () => [share(0.8), share(0.6)] as const);
      return [rate(pairs.map(([a]) => a)), rateDifference(pairs.map(([a, b]) => a - b))];
    });
    for (const [at, truth] of [0.8, 0.2].entries()) {
      expect(
        mean(runs.map((run) => Number(run[at]!.low! <= truth && truth <= run[at]!.high!))),
      ).toBeGreaterThan(0.92);
    }
  },
);

test("a comparison is paired on the cases that both sides have", () => {
  const { comparisons, status } = summarise(
    [...trials("11111", 2), ...trials("101", 2, { tools: "raw" })],
    1,
  );
  expect(comparisons[0]!.metrics.pass).toMatchObject({ mean: -1 / 3, cases: 3 });
  expect(comparisons[0]!.metrics.ms).toMatchObject({ mean: 7, low: 7, high: 7 });
  expect(status).toBe("passed");
});

test("good packs do not hide a bad one", () => {
  expect(
    summarise([...trials("1".repeat(50), 1), ...trials("10", 1, { pack: "b" })], 0.9).status,
  ).toBe("failed");
});
