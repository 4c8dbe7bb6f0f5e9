import { Temporal } from "temporal-polyfill";
import { describe, expect, onTestFinished, test } from "vitest";
import type { Db } from "./setup.ts";

const table = "things";
// Round changes of offset, the ends of years and months, and a day that Samoa left out.
// All are long past, since Node and workerd may know different rules for recent years.
const DAYS = [
  "2024-03-10",
  "2024-03-31",
  "2024-10-27",
  "2024-11-01",
  "2024-04-07",
  "2024-09-08",
  "2024-04-14",
  "2024-10-06",
  "2011-12-30",
  "2021-01-01",
  "1970-01-01",
  "1947-05-11",
];
const TIMES = DAYS.flatMap((day) =>
  Array.from({ length: 72 }, (_, n) => Date.parse(day) + (n - 18) * 1_800_000).flatMap((ms) => [
    new Date(ms).toISOString(),
    new Date(ms - 1).toISOString().replace("Z", "900Z"),
  ]),
);

export function periodTests(db: Db) {
  async function store(times: string[]) {
    await db.query("DELETE FROM things");
    const rows = times.map((at, id) => `('acme', ${id}, '${at}')`);
    await db.query(`INSERT INTO things (tenant_id, id, at) VALUES ${rows.join()}`);
  }

  describe("periods", () => {
    test.each([
      "UTC",
      "Europe/Berlin",
      "America/Santiago",
      "Australia/Lord_Howe",
      "Africa/Casablanca",
      "Pacific/Apia",
      "CET",
      "+05:30",
    ])("days, weeks and months are those of %s", async (zone) => {
      await store(TIMES);
      const counts = new Map<string, number>();
      for (const time of TIMES) {
        const day = Temporal.Instant.from(time).toZonedDateTimeISO(zone).toPlainDate().toString();
        counts.set(day, (counts.get(day) ?? 0) + 1);
      }
      const expected = [...counts.keys()].sort().map((day) => {
        const date = Temporal.PlainDate.from(day);
        return [
          day,
          date.subtract({ days: date.dayOfWeek - 1 }).toString(),
          day.slice(0, 7),
          counts.get(day),
        ];
      });
      const client = await db.connect({ "x-time-zone": zone });
      onTestFinished(client.close);
      const group_by = ["day(at)", "week(at)", "month(at)"];
      const { data, text } = await client.call("t_aggregate", {
        table,
        group_by,
        order: "group",
        limit: 100,
      });
      expect(data, text).toEqual({
        columns: [...group_by, "count"],
        rows: expected,
        has_more: false,
      });
    });

    test("a date is in no zone, and null is a group", async () => {
      const client = await db.connect({ "x-time-zone": "America/Los_Angeles" });
      onTestFinished(client.close);
      const { data } = await client.call("t_aggregate", {
        table,
        group_by: ["week(day)"],
        order: "group",
      });
      expect(data.rows).toEqual([
        ["2026-03-23", 3],
        ["2026-03-30", 1],
        [null, 3],
      ]);
      expect(await db.error("t_aggregate", { table, group_by: ["month(label)"] })).toContain(
        "works on a date or a timestamp",
      );
    });

    test("the first and the last time have a month, and too many years are refused", async () => {
      const args = { table, group_by: ["month(at)"], order: "group" };
      await store(["0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z"]);
      expect((await db.data("t_aggregate", args)).rows).toEqual([
        ["0001-01", 1],
        ["9999-12", 1],
      ]);
      const years = Array.from({ length: 101 }, (_, n) => `${2000 + n}-06-30T22:30:00Z`);
      await store(years);
      expect(await db.error("t_aggregate", args)).toContain("too many years");
      const filters = [{ column: "id", op: "gt", value: 0 }];
      expect((await db.data("t_aggregate", { ...args, filters, limit: 1 })).rows).toEqual([
        ["2001-07", 1],
      ]);
    });
  });
}
