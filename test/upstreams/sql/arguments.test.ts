import * as v from "valibot";
import { expect, test } from "vitest";
import { callMask, defineMask, paging, resolveWindow } from "../../../shared/index.ts";

test.each([
  ["yesterday", "Europe/Berlin", "2026-03-30T10:00Z", "2026-03-28T23:00", "2026-03-29T22:00"],
  ["yesterday", "America/New_York", "2026-11-02T12:00Z", "2026-11-01T04:00", "2026-11-02T05:00"],
  // Midnight does not exist, and in Havana comes twice.
  ["today", "America/Santiago", "2026-09-06T15:00Z", "2026-09-06T04:00", "2026-09-07T03:00"],
  ["today", "America/Havana", "2026-11-01T15:00Z", "2026-11-01T04:00", "2026-11-02T05:00"],
  ["today", "Pacific/Kiritimati", "2026-12-31T10:00Z", "2026-12-31T10:00", "2027-01-01T10:00"],
  ["last_week", "Europe/Berlin", "2026-04-05T21:59Z", "2026-03-22T23:00", "2026-03-29T22:00"],
  ["last_month", "Europe/Berlin", "2026-03-31T22:00Z", "2026-02-28T23:00", "2026-03-31T22:00"],
  ["last_month", "UTC", "2024-03-31T12:00Z", "2024-02-01T00:00", "2024-03-01T00:00"],
  ["last_quarter", "Asia/Kolkata", "2026-02-15T00:00Z", "2025-09-30T18:30", "2025-12-31T18:30"],
  ["last_7_days", "UTC", "2026-01-03T12:00Z", "2025-12-27T00:00", "2026-01-03T00:00"],
] as const)("%s in %s at %s", (name, zone, now, from, to) => {
  expect(resolveWindow(name, zone, new Date(now))).toMatchObject({
    from: `${from}:00Z`,
    to: `${to}:00Z`,
  });
});

test("any mask can page", async () => {
  const pages = paging({ position: v.string(), limit: 2, max: 3 });
  const mask = defineMask({
    name: "letters",
    version: "1.0.0",
    description: "Letters.",
    input: v.object(pages.input),
    output: v.object({ items: v.array(v.string()), ...pages.output }),
  }).run(({ input: { cursor = "", limit } }) =>
    pages.page(
      ["a", "é", "ü", "😀"].filter((letter) => letter > cursor),
      limit,
      (last) => last,
    ),
  );
  const call = (args: object) => callMask(mask, args, { env: {} });
  expect(mask.input.json.properties!.limit!.description).toBe("Default 2, at most 3");
  const first = await call({});
  expect(first).toMatchObject({ items: ["a", "é"], has_more: true });
  expect(await call({ cursor: first.next_cursor })).toEqual({
    items: ["ü", "😀"],
    has_more: false,
  });
  await expect(call({ limit: 4 })).rejects.toThrow("from 1 to 3");
  await expect(call({ cursor: btoa("123") })).rejects.toThrow("exactly as it came");
});
