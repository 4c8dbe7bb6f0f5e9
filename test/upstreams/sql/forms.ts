// The forms in which people store values.

/** The listed columns, each with values in the form that results have. Times and days are in order. */
export const VALUES = {
  at: [
    "2026-03-28T23:59:59Z",
    "2026-03-29T00:00:00Z",
    "2026-03-29T00:30:00Z",
    "2026-03-29T12:00:00Z",
    "2026-03-29T12:00:00.0001Z",
    "2026-03-29T12:00:00.0002Z",
    "2026-03-29T12:00:00.5Z",
    "2026-03-29T23:59:59.9999Z",
    "2026-03-30T00:00:00Z",
  ],
  day: ["2025-12-31", "2026-03-28", "2026-03-29", "2026-11-02"],
  flag: [false, true],
  big: ["-5", "0", "9", "10", "20", "1000"],
  price: ["-0.05", "0.10", "0.20", "9.00", "10.10", "1000.50"],
  ratio: [-1.5, 0, 0.25, 9, 10, 1000.5],
};
export type Name = keyof typeof VALUES;
export type Value = string | number | boolean;

export interface Form {
  column: Name;
  /** As the table declares it. */
  type: string;
  /** Each gives SQL for a value, or nothing if the form cannot hold it. One column may mix them. */
  writers: ((value: any) => string | undefined)[];
  /** The docs name this form, so an error will not do. */
  supported?: boolean;
}

const text = (value: Value) => `'${value}'`;
const bare = (value: Value) => String(value);
const spaced = (time: string) => time.replace("T", " ").slice(0, -1);
const shifted = (minutes: number, suffix: string) => (time: string) => {
  const local = new Date(Date.parse(`${time.slice(0, 19)}Z`) + minutes * 60_000).toISOString();
  return text(spaced(local.slice(0, 19) + time.slice(19)) + suffix);
};
const epoch = (perSecond: number) => (time: string) =>
  time.includes(".") ? undefined : String((Date.parse(time) / 1000) * perSecond);
const words = (yes: string, no: string) => (value: boolean) => text(value ? yes : no);
const grouped = (value: Value) => text(Number(value).toLocaleString("en-US"));
// What a CSV import makes of an empty cell. It stands for null.
export const blank = () => "''";

const forms = (column: Name, types: string[], writers: Form["writers"], supported = false) =>
  types.map((type): Form => ({ column, type, writers, supported }));
const each = (column: Name, types: string[], writers: Form["writers"], usual = text) =>
  writers.flatMap((writer) => [
    ...forms(column, types, [writer]),
    ...forms(column, types.slice(0, 1), [usual, writer]),
  ]);

const ISO = [text, shifted(0, ""), shifted(60, "+01:00"), shifted(-480, " -08:00")];

export const D1_FORMS: Form[] = [
  ...ISO.flatMap((writer) => forms("at", ["TEXT"], [writer], true)),
  ...forms("at", ["TEXT", "DATETIME"], ISO, true),
  ...each("at", ["TEXT"], [shifted(0, "+00"), shifted(60, "+0100"), shifted(0, " UTC"), blank]),
  ...each("at", ["DATETIME", "TEXT"], [epoch(1), epoch(1000)]),
  ...forms("day", ["TEXT", "DATE"], [text], true),
  ...each(
    "day",
    ["DATE"],
    [
      (day) => text(`${day} 00:00:00`),
      (day) => text(day.split("-").reverse().join("/")),
      (day) => day.replaceAll("-", ""),
      blank,
    ],
  ),
  ...forms("flag", ["INTEGER", "BOOLEAN"], [bare], true),
  ...each(
    "flag",
    ["BOOLEAN", "TEXT"],
    [text, words("t", "f"), words("Y", "N"), words("1", "0")],
    bare,
  ),
  ...(["big", "price", "ratio"] as const).flatMap((column) => [
    ...forms(column, [column === "big" ? "INTEGER" : "REAL", "NUMERIC", ""], [bare], true),
    ...each(column, ["NUMERIC", "TEXT", ""], [text, grouped, blank], bare),
  ]),
  ...forms("price", ["TEXT"], [text], true),
];

export const POSTGRES_FORMS: Form[] = [
  ...forms("at", ["timestamptz"], [text, shifted(0, "+00"), shifted(60, "+0100")], true),
  // The server is in Asia/Kolkata.
  ...forms("at", ["timestamp", "local_time"], [shifted(330, "")], true),
  ...forms("at", ["text"], [text, shifted(60, "+01")]),
  ...forms("at", ["bigint"], [epoch(1)]),
  ...forms("day", ["date"], [text], true),
  ...forms("day", ["text", "timestamp"], [text]),
  ...forms("flag", ["boolean"], [bare], true),
  ...forms("flag", ["smallint", "char(1)"], [words("1", "0")]),
  ...forms("flag", ["text"], [text, words("Y", "N")]),
  ...forms("big", ["smallint", "bigint", "numeric"], [bare], true),
  ...forms("price", ["numeric", "numeric(12, 4)"], [bare], true),
  ...forms("ratio", ["real", "float8", "numeric"], [bare], true),
  ...forms("price", ["real", "float8", "money"], [bare]),
  ...(["big", "price", "ratio"] as const).flatMap((column) =>
    each(column, ["text"], [text, blank]),
  ),
];
