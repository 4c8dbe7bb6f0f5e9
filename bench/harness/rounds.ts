import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Metric, Sample, Scenario } from "./suite.ts";

export interface Settings {
  rounds: number;
  seconds: number;
  servers?: string[];
  profile: boolean;
}

export interface Result {
  scenario: Scenario;
  rows: Map<string, Sample[]>;
}

export function quantile(samples: Sample[] | undefined, metric: Metric, at = 0.5): number {
  const values = (samples ?? []).flatMap((sample) => sample[metric] ?? []).sort((a, b) => a - b);
  const index = (values.length - 1) * at;
  const [low = NaN, high = NaN] = [values[Math.floor(index)], values[Math.ceil(index)]];
  return low + (high - low) * (index % 1);
}

/** The contenders take turns, so that a slow spell of the machine falls on all of them. */
export async function runScenario(scenario: Scenario, settings: Settings): Promise<Result> {
  await using cleanup = new AsyncDisposableStack();
  const folder = cleanup.use(await mkdtempDisposable(join(tmpdir(), "toolmask-bench-"))).path;
  const context = { ...settings, cleanup, folder };
  const turns = [];
  for (const { name, start } of await scenario.contenders(context)) {
    if (settings.servers && !settings.servers.includes(name)) continue;
    const blame = (cause: Error): never => {
      throw new Error(`${name}: ${cause.message}`, { cause });
    };
    turns.push({ name, blame, measure: await start(context).catch(blame) });
  }
  const rows = new Map(turns.map(({ name }) => [name, [] as Sample[]]));
  const rounds = scenario.rounds?.(settings.rounds) ?? settings.rounds;
  for (let round = 0; round < rounds; round++) {
    for (const { name, blame, measure } of turns)
      rows.get(name)!.push(await measure().catch(blame));
    turns.reverse();
  }
  return { scenario, rows };
}
