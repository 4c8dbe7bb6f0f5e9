import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const FOLDER = join(import.meta.dirname, "../../.toolmask/trial");
export const SETS = [
  ...["gitea", "kubernetes", "rabbitmq"].flatMap((name) => [`${name}-raw`, `${name}-masked`]),
  "gitea-drafts",
];

/** One start of a tool set, on its own freshly seeded service. */
export interface Run {
  /** Holds the log of calls and the long answers. It outlives the run. */
  folder: string;
  mcp: string;
  api: string;
  authorization: string;
}

/** One line of a run's log. */
export interface Entry {
  task: string;
  /** Absent for the tool list. */
  tool?: string;
  input?: string;
  failed: boolean;
  tokens: number;
  text: string;
}

export const pidFile = (set: string): string => join(FOLDER, `${set}.pid`);
export const runFile = (set: string): string => join(FOLDER, `${set}.json`);
export const logFile = (run: Run): string => join(run.folder, "calls.jsonl");

export function readRun(set: string): Run {
  if (!existsSync(runFile(set))) throw new Error(`${set} has not been started.`);
  return JSON.parse(readFileSync(runFile(set), "utf8"));
}
