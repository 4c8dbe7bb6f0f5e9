import { Temporal } from "temporal-polyfill";
import * as v from "valibot";
import { systemArg } from "../policy/system-arg.ts";

type Day = Temporal.PlainDate;
type Days = (today: Day) => [first: Day, length: Temporal.DurationLike];

const week = (day: Day): Day => day.subtract({ days: day.dayOfWeek - 1 });
const month = (day: Day): Day => day.with({ day: 1 });
const quarter = (day: Day): Day => month(day).subtract({ months: (day.month - 1) % 3 });
const year = (day: Day): Day => day.with({ month: 1, day: 1 });

const current =
  (start: (day: Day) => Day, length: Temporal.DurationLike): Days =>
  (today) => [start(today), length];
const previous =
  (start: (day: Day) => Day, length: Temporal.DurationLike): Days =>
  (today) => [start(today).subtract(length), length];
const same = (day: Day): Day => day;

const WINDOWS = {
  today: current(same, { days: 1 }),
  yesterday: previous(same, { days: 1 }),
  last_7_days: previous(same, { days: 7 }),
  last_30_days: previous(same, { days: 30 }),
  this_week: current(week, { weeks: 1 }),
  last_week: previous(week, { weeks: 1 }),
  this_month: current(month, { months: 1 }),
  last_month: previous(month, { months: 1 }),
  this_quarter: current(quarter, { months: 3 }),
  last_quarter: previous(quarter, { months: 3 }),
  this_year: current(year, { years: 1 }),
  last_year: previous(year, { years: 1 }),
};

export type WindowName = keyof typeof WINDOWS;
export const WINDOW_NAMES = Object.keys(WINDOWS) as WindowName[];

export interface TimeWindow {
  /** The first instant, in UTC. */
  from: string;
  /** The first instant after the window. */
  to: string;
  /** The first and the last day in the zone's calendar. */
  firstDay: string;
  lastDay: string;
}

/** An argument that names a window. */
export const timeWindow = v.picklist(WINDOW_NAMES);

function isZone(zone: string): boolean {
  try {
    return zone === "UTC" || Boolean(Temporal.Now.plainDateISO(zone));
  } catch {
    return false;
  }
}

/** The caller's time zone. */
export const timeZone = systemArg({
  header: "x-time-zone",
  harmless: true,
  schema: v.optional(v.pipe(v.string(), v.check(isZone, "must be like Europe/Berlin")), "UTC"),
});

function span(first: Day, length: Temporal.DurationLike, zone: string): TimeWindow {
  const next = first.add(length);
  // With no time given, Temporal takes the day's first instant, which is not always midnight.
  const start = (day: Day): string => day.toZonedDateTime(zone).toInstant().toString();
  return {
    from: start(first),
    to: start(next),
    firstDay: first.toString(),
    lastDay: next.subtract({ days: 1 }).toString(),
  };
}

export function resolveWindow(name: WindowName, zone: string, now = new Date()): TimeWindow {
  const instant = Temporal.Instant.fromEpochMilliseconds(now.getTime());
  return span(...WINDOWS[name](instant.toZonedDateTimeISO(zone).toPlainDate()), zone);
}

/** The window of one day, such as 2026-03-29. */
export function resolveDay(day: string, zone: string): TimeWindow {
  return span(Temporal.PlainDate.from(day), { days: 1 }, zone);
}
