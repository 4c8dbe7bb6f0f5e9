import { writeFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { profile } from "./profile.ts";
import type { Contender } from "./suite.ts";
import { visit } from "./visit.ts";
import type { Job } from "./visit.ts";
import { build, ROOT, writeConfig } from "./workerd-config.ts";
import type { Workers } from "./workerd-config.ts";
import { launch } from "./workerd.ts";
import { wrk } from "./wrk.ts";

export interface Server {
  name: string;
  workers: Workers;
  job: Job;
  /** Runs before the first call, with each Worker's origin: to fill a database, for example. */
  prepare?: (origins: Record<string, string>) => Promise<void>;
  /** In rounds. V8 optimises by the number of calls, so a slower job needs more. Default: 6. */
  warmUp?: number;
}

/** A warm process that answers the job's request again and again. */
export function underLoad({ name, workers, job, prepare, warmUp = 6 }: Server): Contender {
  return {
    name,
    async start({ cleanup, folder, seconds, profile: inspect }) {
      const main = { ...workers.main, readable: inspect };
      const config = await writeConfig(folder, { ...workers, main });
      const running = cleanup.use(await launch(config, workers, inspect));
      await prepare?.(running.origins);
      const request = await visit(running.origins.main!, job);
      await wrk(request, job.mark, seconds * warmUp);
      if (inspect) {
        const top = await profile(running.origins.inspector!, () => wrk(request, job.mark, 3));
        const copy = join(ROOT, ".toolmask", "profiles", name);
        await mkdir(copy, { recursive: true });
        writeFileSync(join(copy, "worker.js"), (await build(main)).code);
        console.log(`Own time in ${join(copy, "worker.js")}:\n${top}\n`);
      }
      return async () => {
        const before = running.cpuMs();
        const load = await wrk(request, job.mark, seconds);
        return {
          rate: load.calls / load.seconds,
          cpu: ((running.cpuMs() - before) * 1000) / load.calls,
          p99: load.p99Ms,
          memory: running.peakMb(),
        };
      };
    },
  };
}

/** Spreads a row's rounds over several processes, for a job at which some processes stay faster than others. */
export function inProcesses(count: number, { name, start }: Contender): Contender {
  return {
    name,
    async start(context) {
      const measures: Awaited<ReturnType<typeof start>>[] = [];
      while (measures.length < count) measures.push(await start(context));
      let round = 0;
      return () => measures[round++ % count]!();
    },
  };
}

/** A new process each round, measured from its start to a real client's first answered call. */
export function fromCold({ name, workers, job }: Omit<Server, "prepare">): Contender {
  return {
    name,
    async start({ folder }) {
      const config = await writeConfig(folder, workers);
      return async () => {
        await using running = await launch(config, workers);
        await visit(running.origins.main!, job);
        return { cold: running.cpuMs(), memory: running.peakMb() };
      };
    },
  };
}
