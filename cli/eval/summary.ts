import { grouped } from "./grouped.ts";
import { OWN } from "./plan.ts";
import type { Trial } from "./run.ts";
import { sidesOf } from "./sides.ts";
import type { Side } from "./sides.ts";
import { amount, mean, rate, rateDifference } from "./stats.ts";
import type { Estimate } from "./stats.ts";

export const RATES = ["pass", "tool", "arguments", "output", "answer", "recovery"] as const;
export const METRICS = [...RATES, "tokens", "ms"] as const;
export type Metric = (typeof METRICS)[number];
export type Metrics = Partial<Record<Metric, Estimate>>;

export interface Arm {
  tools: string;
  model: string;
}

export interface Report {
  format: 1;
  /** A run with a trial that could not be scored never passes. */
  status: "passed" | "failed" | "incomplete";
  threshold: number;
  /** The figures of the cases. Those of the tasks are in `tasks`. */
  arms: (Arm & { metrics: Metrics })[];
  /** A pack's tasks have an entry apart from its cases. */
  packs: (Arm & { pack: string; task?: true; pass?: Estimate; below: boolean })[];
  /** `arm` less `baseline`, on the cases that both have. */
  comparisons: { baseline: Arm; arm: Arm; metrics: Metrics }[];
  tasks: Side[];
  trials: Trial[];
}

export function isRate(metric: Metric): boolean {
  return metric !== "tokens" && metric !== "ms";
}

function caseMeans(trials: Trial[], metric: Metric): Map<string, number> {
  const means = new Map<string, number>();
  for (const [key, repeats] of grouped(trials, "pack", "case")) {
    const values = repeats.flatMap(({ score }) => score?.[metric] ?? []).map(Number);
    if (values.length > 0) means.set(key, mean(values));
  }
  return means;
}

function metricsOf(trials: Trial[], baseline?: Trial[]): Metrics {
  const metrics: Metrics = {};
  for (const metric of METRICS) {
    const before = baseline && caseMeans(baseline, metric);
    const values = [...caseMeans(trials, metric)].flatMap(([key, value]) => {
      if (!before) return value;
      return before.has(key) ? value - before.get(key)! : [];
    });
    if (values.length === 0) continue;
    const estimate = isRate(metric) ? (before ? rateDifference : rate)(values) : amount(values);
    if (!before && estimate.low !== null) estimate.low = Math.max(0, estimate.low);
    metrics[metric] = estimate;
  }
  return metrics;
}

/** A mean of thirds can land a hair under a threshold that it meets. */
export function isBelow(share: number, threshold: number): boolean {
  return share < threshold - 1e-9;
}

/** The threshold holds for each pack and model on its own, so that no average hides a broken tool. */
export function summarise(trials: Trial[], threshold: number): Report {
  const armOf = ([first]: Trial[]): Arm => ({ tools: first!.tools, model: first!.model });
  const ofCases = trials.filter(({ task }) => !task);
  const arms = [...grouped(ofCases, "tools", "model").values()];
  const packs = [...grouped(trials, "pack", "task", "tools", "model").values()].map((group) => {
    const { pass } = metricsOf(group);
    const arm = armOf(group);
    return {
      pack: group[0]!.pack,
      task: group[0]!.task,
      ...arm,
      pass,
      below: arm.tools === OWN && pass !== undefined && isBelow(pass.mean, threshold),
    };
  });
  const comparisons = arms.slice(1).map((group) => {
    const arm = armOf(group);
    // A rival meets the own tools on the same model, and a model meets the first model.
    const baseline =
      arm.tools === OWN
        ? arms[0]!
        : arms.find(([one]) => one!.tools === OWN && one!.model === arm.model)!;
    return { baseline: armOf(baseline), arm, metrics: metricsOf(group, baseline) };
  });
  const incomplete = trials.some(({ score }) => !score);
  return {
    format: 1,
    status: incomplete ? "incomplete" : packs.some(({ below }) => below) ? "failed" : "passed",
    threshold,
    arms: arms.map((group) => ({ ...armOf(group), metrics: metricsOf(group) })),
    packs,
    comparisons,
    tasks: sidesOf(trials),
    trials,
  };
}
