import { expect, test } from "vitest";
import { boundedCache } from "../../shared/util/bounded-cache.ts";

test("the cache drops its oldest entry past 2,000", () => {
  const cache = boundedCache<number>();
  for (let at = 0; at <= 2000; at++) cache.set(`${at}`, at, Infinity);
  expect([cache.get("0"), cache.get("1")]).toEqual([undefined, 1]);
});

test("an entry that is set again counts as new, and takes no other's place", () => {
  const cache = boundedCache<string>(2);
  for (const key of ["a", "b", "a", "a", "c"]) cache.set(key, key);
  expect(["a", "b", "c"].map((key) => cache.get(key))).toEqual(["a", undefined, "c"]);
});

test("an entry is gone once its time is up", () => {
  const cache = boundedCache<number>();
  cache.set("past", 1, Date.now() - 1);
  expect(cache.get("past")).toBeUndefined();
});
