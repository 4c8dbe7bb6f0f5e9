import { boundedCache } from "../util/bounded-cache.ts";

const MAX_A_MINUTE = 120;

/** With IPv6, one machine has all the addresses whose first four groups are alike. */
function machineOf(address: string): string {
  const [head = [], tail] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const rest = tail ? [...Array<string>(8).fill("0"), ...tail].slice(head.length - 8) : [];
  return [...head, ...rest].slice(0, 4).join(":");
}

/** Counts a request, and says whether its sender has made too many. */
export function attemptLimit(): (request: Request) => boolean {
  const counts = boundedCache<{ count: number }>();
  return ({ headers }) => {
    const machine = machineOf(headers.get("cf-connecting-ip") ?? "");
    const counted = counts.get(machine) ?? { count: 0 };
    if (counted.count === 0) counts.set(machine, counted, Date.now() + 60_000);
    return ++counted.count > MAX_A_MINUTE;
  };
}
