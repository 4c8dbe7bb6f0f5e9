import { wilson, Z } from "../util/wilson.ts";
import { addAll, namesIn, timeOf } from "./counts.ts";
import type { Counts, Stored } from "./counts.ts";
import type { Period } from "./period.ts";
import type { Figures, Point, Rate } from "./types.ts";

// A tokenizer would cost a call more than all its other work.
const tokens = (characters = 0): number => Math.round(characters / 4);

export function rate(count = 0, of = 0): Rate {
  const value = of > 0 ? Math.min(count / of, 1) : 0;
  return { value, ...wilson(value, of) };
}

function quantile(counts: Counts, share: number): number {
  let left = (counts.calls ?? 0) * share;
  const steps = namesIn(counts, "ms").sort((a, b) => Number(a.name) - Number(b.name));
  return timeOf(Number(steps.find(({ count }) => (left -= count) <= 0)?.name ?? 0));
}

function sentPerCall({ calls = 0, sent = 0, sentSquared = 0 }: Counts): Rate {
  const mean = sent / Math.max(calls, 1);
  const variance = Math.max(sentSquared - sent * mean, 0) / Math.max(calls - 1, 1);
  const half = calls > 1 ? Z * Math.sqrt(variance / calls) : mean;
  return { value: tokens(mean), low: tokens(Math.max(mean - half, 0)), high: tokens(mean + half) };
}

const meanTime = ({ ms = 0, calls = 0 }: Counts): number => Math.round(ms / Math.max(calls, 1));

function series(rows: Stored["rows"], { since, until, stepMs }: Period): Point[] {
  const points: Point[] = [];
  for (let at = since - (since % stepMs); at <= until; at += stepMs) {
    const sum = rows.reduce<Counts>((all, { steps }) => addAll(all, steps[at] ?? {}), {});
    const { calls = 0, errors = 0, cut = 0 } = sum;
    const sizes = { rawTokens: tokens(sum.raw), sentTokens: tokens(sum.sent) };
    points.push({
      at: new Date(at).toISOString(),
      calls,
      errors,
      cut,
      ms: meanTime(sum),
      ...sizes,
    });
  }
  return points;
}

export function sumOf(rows: Stored["rows"]): Counts {
  return rows.reduce<Counts>((all, { counts }) => addAll(all, counts), {});
}

/** The figures of some rows together. */
export function figures(rows: Stored["rows"], period: Period): Figures {
  const sum = sumOf(rows);
  const { calls = 0, errors = 0, cut = 0, retried = 0, recovered = 0 } = sum;
  return {
    calls,
    errors,
    errorRate: rate(errors, calls),
    errorsByKind: namesIn(sum, "error"),
    recovery: { retried, recovered, rate: rate(recovered, retried) },
    cut,
    cutRate: rate(cut, calls),
    ms: { mean: meanTime(sum), p50: quantile(sum, 0.5), p95: quantile(sum, 0.95) },
    tokens: { raw: tokens(sum.raw), sent: tokens(sum.sent), sentPerCall: sentPerCall(sum) },
    series: series(rows, period),
  };
}
