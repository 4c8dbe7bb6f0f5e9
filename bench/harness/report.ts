import { writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { quantile } from "./rounds.ts";
import type { Result, Settings } from "./rounds.ts";
import { METRICS } from "./suite.ts";
import type { Figure, Metric, Target } from "./suite.ts";
import { workerd } from "./workerd-config.ts";

const PAGE = new URL("../results.md", import.meta.url);

const number = (value: number): string =>
  Number.isNaN(value) ? "" : value.toLocaleString("en-US", { maximumSignificantDigits: 3 });

function table(head: string[], rows: string[][]): string {
  const widths = head.map((_, at) => Math.max(3, ...[head, ...rows].map((row) => row[at]!.length)));
  return [head, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, at) => cell.padEnd(widths[at]!)).join(" | ")} |`)
    .join("\n");
}

export function heading({ rounds, seconds }: Settings): string {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}`;
  const versions = `workerd ${workerd.version}, Node ${process.versions.node}`;
  return `Medians of ${rounds} rounds of ${seconds} s, on ${machine}, with ${versions}.`;
}

export function resultTable({ scenario, rows }: Result): string {
  const { name, title, metric } = scenario;
  const metrics = (Object.keys(METRICS) as Metric[]).filter((key) =>
    [...rows.values()].flat().some((sample) => key in sample),
  );
  const against = scenario.against.filter((other) => rows.has(other));
  const head = ["", ...metrics.map((key) => METRICS[key]), ...against.map((to) => `÷ ${to}`)];
  const lines = [...rows].map(([row, samples]) => {
    const median = quantile(samples, metric);
    const spread = (quantile(samples, metric, 0.75) - quantile(samples, metric, 0.25)) / median;
    return [
      row,
      ...metrics.map((key) => number(quantile(samples, key))),
      ...against.map((other) => (median / quantile(rows.get(other), metric)).toFixed(2)),
      samples.length > 1 ? `${Math.round(spread * 100)}%` : "",
    ];
  });
  return `## ${title} (\`${name}\`)\n\n${table([...head, "spread"], lines)}`;
}

export function targetTable(targets: Target[], results: Result[]): string {
  const figure: Figure = (name, row, metric) =>
    quantile(results.find(({ scenario }) => scenario.name === name)?.rows.get(row), metric);
  const lines = targets.map(({ claim, value, bound }) => {
    const found = value(figure);
    const [wanted, met] =
      "atLeast" in bound
        ? [`at least ${number(bound.atLeast)}`, found >= bound.atLeast]
        : [`at most ${number(bound.atMost)}`, found <= bound.atMost];
    const verdict = Number.isNaN(found) ? "not run" : met ? "met" : "**missed**";
    return [claim, wanted, number(found), verdict];
  });
  return `## Targets\n\n${table(["toolmask", "Target", "Measured", "Verdict"], lines)}`;
}

export function writePage(report: string): void {
  const about =
    "`npm run bench -- --write` makes this page. [Performance](../docs/performance.md) has the method.";
  writeFileSync(PAGE, `# Benchmark results\n\n${about}\n\n${report}\n`);
}
