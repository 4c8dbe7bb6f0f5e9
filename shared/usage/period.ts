import { DAY_MS, HOUR_MS, RETENTION_DAYS } from "./counts.ts";

const UNITS = { h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };
export const SINCE_ADVICE = "must be a span such as 12h, 7d or 2w, or a date such as 2026-01-31.";

export interface Period {
  since: number;
  until: number;
  stepMs: number;
}

/** From the start of the hour that `since` names, within the retention. `undefined` if it names none. */
export function periodOf(since = "7d", until = Date.now()): Period | undefined {
  const [, amount, unit] = /^(\d{1,4})([hdw])$/.exec(since.toLowerCase()) ?? [];
  const dated = /^\d{4}-\d\d-\d\d/.test(since) ? Date.parse(since) : NaN;
  const asked = unit ? until - Number(amount) * UNITS[unit as keyof typeof UNITS] : dated;
  if (Number.isNaN(asked)) return undefined;
  const start = Math.min(Math.max(asked, until - RETENTION_DAYS * DAY_MS), until);
  const stepMs = until - start > 3 * DAY_MS ? DAY_MS : HOUR_MS;
  return { since: start - (start % HOUR_MS), until, stepMs };
}
