const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** Such as "3 hours ago", since the Worker does not know the reader's time zone. */
export function ago(time: number): string {
  const passed = Date.now() - time;
  const [unit, ms] = UNITS.find(([, ms]) => passed >= ms) ?? [];
  return unit
    ? new Intl.RelativeTimeFormat("en").format(-Math.floor(passed / ms), unit)
    : "just now";
}
