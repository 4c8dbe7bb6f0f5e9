import { relative, sep } from "node:path";
import type { Finding } from "../../shared/tooling.ts";
import type { Project } from "../project/config.ts";
import type { LoadedWorker } from "../project/load.ts";
import { settingsPath } from "../project/settings.ts";
import { readTextFile } from "../read-text-file.ts";

export interface Located extends Finding {
  /** From the project's root. */
  file: string;
  line?: number;
}

/** The project's own source files of a Worker. A lock file defines no mask. */
export function sourcesOf({ sources }: LoadedWorker): string[] {
  return sources.filter((path) => !/\.lock\.\w+$/.test(path));
}

function word(text: string): string {
  return `(?<![\\w-])${text.replace(/[^\w]/g, (sign) => (sign < "\x7f" ? `\\${sign}` : sign))}(?![\\w-])`;
}

/** The files to search for a finding, and the patterns to try, best first. */
function clues(project: Project, finding: Finding, worker?: LoadedWorker): [string[], string[]] {
  const { rule, tool, agent } = finding;
  if (worker && (rule === "wrangler" || rule === "build"))
    return [
      [project.configPath],
      [`^\\s*\\[+env\\.["']?${word(worker.name)}`, `"${word(worker.name)}"\\s*:\\s*\\{`],
    ];
  if (worker && rule === "database" && !tool) {
    const table = finding.argument ? [`${word(finding.argument)}["']?\\s*:\\s*\\{\\s*$`] : [];
    return [
      [worker.main, ...sourcesOf(worker)],
      [...table, "\\bexplore\\(", "\\bsql\\("],
    ];
  }
  if (worker && tool) {
    const operations = worker.served?.byName.get(tool)?.operations ?? [];
    const pinned = operations.flatMap((one) => ("tool" in one ? String(one.tool) : []));
    const names = [tool, ...pinned].map(word).join("|");
    return [
      [worker.main, ...sourcesOf(worker)],
      [
        `\\bname["']?\\s*:\\s*["'\`]${word(tool)}`,
        `(${names})["']?\\s*:\\s*\\{`,
        `(["'\`]|tools\\.)(${names})`,
        "\\bcurate\\(",
      ],
    ];
  }
  if (worker && ["trifecta", "many-tools", "unserved-tool", "resources"].includes(rule))
    return [[worker.main], ["\\bserve\\("]];
  const table = agent ?? finding.worker;
  const patterns = table ? [`check\\.${agent ? "agents" : "workers"}\\.["']?${word(table)}`] : [];
  return [[settingsPath(project.root)], patterns];
}

/** Finds each finding's place by searching the source text, so a computed name gives only the entry. */
export function locate(project: Project, workers: LoadedWorker[], findings: Finding[]): Located[] {
  const cache = new Map<string, string[]>();
  const linesOf = (path: string): string[] => {
    if (!cache.has(path)) cache.set(path, readTextFile(path).split("\n"));
    return cache.get(path)!;
  };
  const search = (path: string, pattern: string, from = 0): number => {
    const regex = new RegExp(pattern);
    return linesOf(path).findIndex((line, at) => at >= from && regex.test(line));
  };
  const shown = (path: string): string => relative(project.root, path).replaceAll(sep, "/");
  return findings.map((finding) => {
    const worker = workers.find(({ name }) => name === finding.worker);
    const [paths, patterns] = clues(project, finding, worker);
    for (const pattern of patterns) {
      const path = paths.find((one) => search(one, pattern) >= 0);
      if (!path) continue;
      const start = search(path, pattern);
      const { argument, tool } = finding;
      const inner = argument && tool ? search(path, `${word(argument)}["']?\\s*:`, start) : -1;
      // Past the next `name`, the argument would be another mask's.
      const next = search(path, "^\\s*name\\s*:\\s*[\"']", start + 1);
      const line = inner >= 0 && (next < 0 || inner < next) ? inner : start;
      return { ...finding, file: shown(path), line: line + 1 };
    }
    return { ...finding, file: shown(paths[0]!) };
  });
}
