import { OWN } from "./plan.ts";
import type { Trial } from "./run.ts";
import { mean, rate, sum } from "./stats.ts";
import type { Estimate } from "./stats.ts";
import { grouped } from "./grouped.ts";
import type { Score } from "./trial.ts";

/** Estimated tokens, or shares of them. */
export interface Read {
  list: number;
  results: number;
  total: number;
}

/** Sums over tasks, of which each counts once, as the mean of its repeats. */
export interface Totals {
  tasks: number;
  done: number;
  read: Read;
}

/** How one model did on the tasks with one set of tools. */
export interface Side extends Totals {
  tools: string;
  model: string;
  rate?: Estimate;
  /** On a rival's side: both sides on the tasks that both had scored, and own ÷ rival. */
  paired?: { own: Totals; rival: Totals; share: Partial<Read> };
}

/** The scored repeats of each task. */
function scoresOf(trials: Trial[]): Map<string, Score[]> {
  const scored = trials.filter(({ score }) => score);
  return new Map(
    [...grouped(scored, "pack", "case")].map(([key, repeats]) => [
      key,
      repeats.map(({ score }) => score!),
    ]),
  );
}

function means(tasks: Score[][], figure: (score: Score) => number): number[] {
  return tasks.map((repeats) => mean(repeats.map(figure)));
}

const passed = ({ pass }: Score): number => Number(pass);

function totals(tasks: Score[][]): Totals {
  const list = sum(means(tasks, ({ read }) => read!.list));
  const results = sum(means(tasks, ({ read }) => read!.results));
  return {
    tasks: tasks.length,
    done: sum(means(tasks, passed)),
    read: { list, results, total: list + results },
  };
}

/** A task that one side could not score would make that side look cheap, so both leave it out. */
function pair(ours: Map<string, Score[]>, theirs: Map<string, Score[]>): Side["paired"] {
  const keys = [...ours.keys()].filter((key) => theirs.has(key));
  if (keys.length === 0) return undefined;
  const own = totals(keys.map((key) => ours.get(key)!));
  const rival = totals(keys.map((key) => theirs.get(key)!));
  const share: Partial<Read> = {};
  for (const part of ["list", "results", "total"] as const)
    if (rival.read[part] > 0) share[part] = own.read[part] / rival.read[part];
  return { own, rival, share };
}

export function sidesOf(trials: Trial[]): Side[] {
  const ofTasks = trials.filter(({ task }) => task);
  return [...grouped(ofTasks, "tools", "model").values()].map((group) => {
    const { tools, model } = group[0]!;
    const scores = scoresOf(group);
    const tasks = [...scores.values()];
    const own = ofTasks.filter((trial) => trial.tools === OWN && trial.model === model);
    return {
      tools,
      model,
      ...totals(tasks),
      rate: tasks.length > 0 ? rate(means(tasks, passed)) : undefined,
      paired: tools === OWN ? undefined : pair(scoresOf(own), scores),
    };
  });
}
