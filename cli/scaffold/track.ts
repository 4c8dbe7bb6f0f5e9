import { addState, stateHost } from "./add-state.ts";
import type { Added } from "./add-worker.ts";

export interface Tracked extends Added {
  /** What was done and why, if anything was. */
  notes: string[];
}

/** The Workers that `check` refuses for tracking nothing. Its agents and waivers count. */
async function untracked(configPath: string): Promise<string[]> {
  const { readProject } = await import("../project/config.ts");
  const { checkProject } = await import("../check/check-project.ts");
  const { findings } = await checkProject(readProject(configPath), []);
  const open = findings.filter(({ rule, waived }) => rule === "trifecta" && !waived);
  return [...new Set(open.flatMap(({ worker }) => worker ?? []))];
}

/**
 * Gives state to these Workers, and then to each that `check` asks it of, since taint is tracked
 * only where it is recorded. Unless `always`, a project that has no state is left as it is.
 */
export async function track(
  configPath: string,
  workers: string[],
  always = false,
): Promise<Tracked> {
  const tracked: Tracked = { changed: [], todo: [], notes: [] };
  if (!always && workers.length === 0 && !stateHost(configPath)) return tracked;
  const given: string[] = [];
  const give = async (worker: string): Promise<void> => {
    const { changed, todo } = await addState(configPath, worker);
    tracked.changed.push(...changed);
    tracked.todo.push(...todo);
    if (changed.length > 0 && todo.length === 0) given.push(worker);
  };
  for (const worker of workers) await give(worker);
  const others = await untracked(configPath).catch((error: Error) => {
    tracked.todo.push(
      `Run \`toolmask new --state\` once every Worker loads, as more may need state. ${error.message}`,
    );
    return [];
  });
  for (const worker of others) if (!workers.includes(worker)) await give(worker);
  if (given.length > 0) {
    tracked.notes.push(
      `Gave conversation state to ${given.join(", ")}, so that taint is tracked across the project's tools.`,
    );
  }
  return tracked;
}
