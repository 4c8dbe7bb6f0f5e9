import { afterEach, expect, test, vi } from "vitest";
import { batcher } from "../../shared/otel/batcher.ts";

const entry = (ended: number) =>
  ({ record: { event: "call", outcome: "ok" }, ended, steps: [], traceparents: [] }) as const;

afterEach(() => void vi.restoreAllMocks());

test("a full queue drops what comes later, and says how much", async () => {
  const error = vi.spyOn(console, "error").mockImplementation(() => {});
  const sizes: number[] = [];
  const add = batcher(async (entries) => void sizes.push(entries.length));
  const work = Array.from({ length: 5000 }, () => add(entry(0))).filter((one) => !!one);
  expect(work).toHaveLength(1);
  await work[0];
  expect(sizes).toEqual([4096]);
  expect(error.mock.calls.join()).toContain("904 records");
});

test("a later request takes over a batch that is overdue", async () => {
  const sizes: number[] = [];
  const add = batcher(async (entries) => void sizes.push(entries.length));
  vi.spyOn(globalThis, "setTimeout").mockImplementationOnce(() => 0 as never);
  void add(entry(0));
  await add(entry(6000));
  expect(sizes).toEqual([2]);
});
