import { expect, test } from "vitest";
import { readCapped } from "../../shared/util/read-capped.ts";

test("of two large reads that keep pace with each other, one waits", async () => {
  const chunk = new Uint8Array(1024 * 1024);
  const order: string[] = [];
  const read = (name: string) => {
    const stream = ReadableStream.from(Array.from({ length: 16 }, () => chunk));
    return readCapped(stream.getReader(), Infinity, () => order.push(name));
  };
  await Promise.all([read("a"), read("b")]);
  expect(order.slice(-8)).toEqual(Array.from({ length: 8 }, () => "b"));
});
