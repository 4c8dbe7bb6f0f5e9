import { count } from "../../shared/tooling.ts";
import { printable } from "../printable.ts";
import { grouped } from "./grouped.ts";
import { OWN } from "./plan.ts";
import type { Trial } from "./run.ts";
import type { Side, Totals } from "./sides.ts";
import type { Estimate } from "./stats.ts";
import { isRate, METRICS } from "./summary.ts";
import type { Arm, Metric, Metrics, Report } from "./summary.ts";

const MAX_LISTED = 30;
const LABELS: Record<Metric, string> = {
  pass: "passed",
  tool: "right tool",
  arguments: "right arguments",
  output: "right output",
  answer: "right answer",
  recovery: "recovery",
  tokens: "tokens",
  ms: "latency, ms",
};

export function armName({ tools, model }: Arm): string {
  return tools === OWN ? model : `${model} on ${tools}`;
}

export function packName({ pack, task }: Pick<Trial, "pack" | "task">): string {
  return task ? `${pack}, tasks` : pack;
}

function figure(metric: Metric, { mean, low, high, cases }: Estimate, signed = false): string {
  const show = (value: number): string => {
    const rounded = Math.round(isRate(metric) ? value * 100 : value);
    return `${signed && rounded > 0 ? "+" : ""}${rounded}${isRate(metric) ? "%" : ""}`;
  };
  const interval = low === null || high === null ? "" : `${show(low)} to ${show(high)}`;
  const clear = signed && (Number(low) > 0 || Number(high) < 0) ? "  clear difference" : "";
  return `${show(mean).padStart(7)}  ${interval.padEnd(18)}${count(cases, "case")}${clear}`;
}

function block(title: string, metrics: Metrics, signed = false): string {
  const rows = METRICS.flatMap((metric) => {
    const estimate = metrics[metric];
    return estimate ? `  ${LABELS[metric].padEnd(16)}${figure(metric, estimate, signed)}` : [];
  });
  return [title, ...(rows.length > 0 ? rows : ["  nothing was scored"])].join("\n");
}

function taskRow(label: string, cells: string[]): string {
  return `  ${label.padEnd(16)}${cells.map((cell) => cell.padStart(12)).join("")}`;
}

function totalsRow(label: string, { done, tasks, read }: Totals): string {
  const tokens = [read.list, read.results, read.total].map((count) =>
    Math.round(count).toLocaleString("en"),
  );
  return taskRow(label, [`${Number(done.toFixed(1))} of ${tasks}`, ...tokens]);
}

function taskBlock(sides: Side[]): string {
  const rows = sides.flatMap((side) => {
    if (side.tasks === 0) return `  ${side.tools.padEnd(16)}nothing was scored`;
    if (!side.paired) return totalsRow(side.tools, side);
    const { own, share } = side.paired;
    const shares = [share.list, share.results, share.total].map((part) =>
      part === undefined ? "-" : `${(part * 100).toFixed(1)}%`,
    );
    const isPartial = sides.some(
      ({ tools, tasks }) => [OWN, side.tools].includes(tools) && tasks > own.tasks,
    );
    return [
      totalsRow(side.tools, side),
      taskRow(`${OWN} / ${side.tools}`, ["", ...shares]) +
        (isPartial ? `  on the ${own.tasks} that both had scored` : ""),
    ];
  });
  return [
    `Tasks of ${sides[0]!.model}, with the tokens read (estimated)`,
    taskRow("tools", ["done", "tool list", "results", "both"]),
    ...rows,
  ].join("\n");
}

function listing(title: string, lines: string[]): string {
  if (lines.length === 0) return "";
  const more =
    lines.length > MAX_LISTED ? [`and ${lines.length - MAX_LISTED} more: see --json`] : [];
  return [title, ...lines.slice(0, MAX_LISTED), ...more].join("\n  ");
}

function oneLine(text = ""): string {
  return text.replace(/\s+/g, " ").slice(0, 500);
}

function misses(trials: Trial[]): string[] {
  return [...grouped(trials, "pack", "case", "tools", "model").values()].flatMap((repeats) => {
    const wrong = repeats.filter(({ score }) => score?.pass === false);
    const [first] = wrong;
    if (!first) return [];
    return `${first.pack}: ${first.case} (${armName(first)}, ${wrong.length} of ${repeats.length}): ${oneLine(first.score!.reason)}`;
  });
}

export function reportText({
  arms,
  comparisons,
  packs,
  tasks,
  trials,
  status,
  threshold,
}: Report): string {
  const errors = trials.filter(({ score }) => !score);
  const resumed = trials.filter((trial) => trial.resumed).length;
  const verdict = {
    passed: `Passed: each pack reached ${threshold}.`,
    failed: `Failed: a pack is below ${threshold}.`,
    incomplete: `Incomplete: ${errors.length} could not be scored. Fix the cause and add --resume.`,
  }[status];
  const sections = [
    ...arms.map((arm) => block(`${armName(arm)}, with 95% intervals`, arm.metrics)),
    ...comparisons.map(({ arm, baseline, metrics }) =>
      block(`${armName(arm)} less ${armName(baseline)}, on the same cases`, metrics, true),
    ),
    ...[...Map.groupBy(tasks, ({ model }) => model).values()].map(taskBlock),
    listing("Wrong", misses(trials)),
    listing(
      "Not scored",
      [...grouped(errors, "error").values()].map(
        (same) => `${same.length} x ${oneLine(same[0]!.error)}`,
      ),
    ),
    listing(
      "Below the threshold",
      packs
        .filter(({ below }) => below)
        .map((one) => `${packName(one)} (${one.model}): ${(one.pass!.mean * 100).toFixed(1)}%`),
    ),
    `Trials: ${trials.length}${resumed > 0 ? `, ${resumed} resumed` : ""}. ${verdict}`,
  ];
  return printable(sections.filter(Boolean).join("\n\n"));
}
