import { boundedCache } from "../../util/bounded-cache.ts";

/** From this second since 1970 on, a zone is so many seconds ahead of UTC. */
type Step = [from: number, offset: number];

// No zone has changed its offset twice in this time.
const STRIDE = 4 * 86_400;
const YEAR_10000 = 253_402_300_800;

const known = boundedCache<Step[]>(1000);

function offsetReader(timeZone: string): (second: number) => number {
  const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  return (second) => {
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      /GMT([+-])(\d\d):(\d\d)(?::(\d\d))?/.exec(format.format(second * 1000)) ?? [];
    return (sign === "-" ? -1 : 1) * (+hours * 3600 + +minutes * 60 + +seconds);
  };
}

function stepsIn(year: number, offsetAt: (second: number) => number): Step[] {
  const start = (of: number): number => new Date(0).setUTCFullYear(of) / 1000;
  const last = start(year + 1) - 1;
  let from = start(year);
  let offset = offsetAt(from);
  const steps: Step[] = [[from, offset]];
  while (from < last) {
    let to = Math.min(from + STRIDE, last);
    if (offsetAt(to) !== offset) {
      while (to - from > 1) {
        const middle = Math.floor((from + to) / 2);
        if (offsetAt(middle) === offset) from = middle;
        else to = middle;
      }
      offset = offsetAt(to);
      steps.push([to, offset]);
    }
    from = to;
  }
  // A time that stands for "never" stays in 9999, as no later date can be written.
  return year === 9999 && offset > 0 ? [...steps, [YEAR_10000 - offset, 0]] : steps;
}

/** A balanced tree, so that a row takes few tests. */
function choice(steps: Step[], seconds: string): string {
  if (steps.length === 1) return `(${steps[0]![1]})`;
  const half = steps.length >> 1;
  return `case when ${seconds} < ${steps[half]![0]} then ${choice(steps.slice(0, half), seconds)} else ${choice(steps.slice(half), seconds)} end`;
}

/**
 * SQL for a zone's offset at a time in one of these years. D1 knows no zones, and PostgreSQL reads
 * some names, such as CET and +01:00, otherwise than filters do.
 */
export function offsetIn(zone: string, years: number[], seconds: string): string {
  let offsetAt: ((second: number) => number) | undefined;
  const steps = [...new Set(years)]
    .sort((a, b) => a - b)
    .flatMap((year) => {
      const key = `${year} ${zone}`;
      const found = known.get(key) ?? stepsIn(year, (offsetAt ??= offsetReader(zone)));
      known.set(key, found);
      return found;
    });
  return choice(
    steps.filter(([, offset], at) => offset !== steps[at - 1]?.[1]),
    seconds,
  );
}
