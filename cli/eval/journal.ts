import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseJson } from "../../shared/tooling.ts";
import type { Journal } from "./run.ts";
import type { Score } from "./trial.ts";

/** One line for each trial, written as it ends. A fresh run drops the last one's, or a later resume would mix them. */
export function fileJournal(path: string, resume: boolean): Journal {
  const lines = resume && existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
  // A line that a crash cut short is no JSON, and its trial runs again.
  const saved = new Map(lines.map(parseJson).filter(Array.isArray) as [string, Score][]);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(join(dirname(path), ".gitignore"), "*\n");
  if (!resume) writeFileSync(path, "", { mode: 0o600 });
  return {
    get: (key) => saved.get(key),
    set: (key, score) => appendFileSync(path, `\n${JSON.stringify([key, score])}`, { mode: 0o600 }),
  };
}
