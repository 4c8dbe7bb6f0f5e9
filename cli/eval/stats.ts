// Every function takes one number for each case: the mean of its repeats. Repeats of a case are
// not independent, so more of them must not narrow an interval as more cases would.

import { wilson, Z } from "../../shared/tooling.ts";

/** A mean with its 95% interval, which is null where one case cannot give any. */
export interface Estimate {
  mean: number;
  low: number | null;
  high: number | null;
  cases: number;
}

const T = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: number[]): number {
  return sum(values) / values.length;
}

/** Wilson's interval. No share between 0 and 1 varies more than a coin does, so it errs wide. */
export function rate(shares: number[]): Estimate {
  const [cases, p] = [shares.length, mean(shares)];
  return { mean: p, ...wilson(p, cases), cases };
}

/** Bonett and Price's interval for paired rates: one made-up win and loss keep a few cases from looking certain. */
export function rateDifference(differences: number[]): Estimate {
  const padded = [...differences, 1, -1];
  const centre = mean(padded);
  const half = Z * Math.sqrt(mean(padded.map((value) => (value - centre) ** 2)) / padded.length);
  const [low, high] = [Math.max(-1, centre - half), Math.min(1, centre + half)];
  return { mean: mean(differences), low, high, cases: differences.length };
}

/** Student's interval, for amounts and their paired differences. */
export function amount(values: number[]): Estimate {
  const [cases, centre] = [values.length, mean(values)];
  const freedom = cases - 1;
  if (freedom === 0) return { mean: centre, low: null, high: null, cases };
  const t = T[freedom - 1] ?? Z + 2.373 / freedom + 3.1 / freedom ** 2;
  const half = t * Math.sqrt(sum(values.map((value) => (value - centre) ** 2)) / freedom / cases);
  return { mean: centre, low: centre - half, high: centre + half, cases };
}
