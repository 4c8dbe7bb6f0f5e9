import { load, Policy } from "../../shared/tooling.ts";
import type { CheckedToolset, ToolTokens } from "../../shared/tooling.ts";
import { selectWorkers } from "../project/config.ts";
import type { Project } from "../project/config.ts";
import { loadWorker } from "../project/load.ts";
import type { LoadedWorker } from "../project/load.ts";
import { readTable } from "../project/settings.ts";
import { readContracts, recordContracts } from "./contract-file.ts";
import { locate } from "./locate.ts";
import type { Located } from "./locate.ts";
import { wranglerFindings } from "./wrangler.ts";

const { checkTools } = await load.check();

export interface ProjectReport {
  findings: Located[];
  tokens: ToolTokens[];
  /** How many versions were newly recorded. */
  recorded?: number;
  hasContracts: boolean;
}

interface CheckOptions {
  record?: boolean;
  /** Asks the chosen Workers' databases too. */
  live?: boolean;
  loaded?: LoadedWorker[];
}

function toolsetOf({ name, served }: LoadedWorker): CheckedToolset[] {
  if (!served) return [];
  const { tools, masks, ownInstructions: instructions, slots } = served;
  return [
    { name, tools, masks, instructions, taint: slots.taint, gateway: Boolean(served.registry) },
  ];
}

/** Reports on the named Workers, but reads them all, since some rules span Workers. */
export async function checkProject(
  project: Project,
  names: string[],
  { record = false, live = false, loaded = [] }: CheckOptions = {},
): Promise<ProjectReport> {
  const chosen = new Set(selectWorkers(project, names).map(({ name }) => name));
  const policy = readTable(project.root, "check", Policy);
  const workers = await Promise.all(
    project.workers.map(
      async (worker) =>
        loaded.find(({ name }) => name === worker.name) ?? loadWorker(project, worker),
    ),
  );
  const toolsets = workers.flatMap(toolsetOf);
  const recorded = record
    ? recordContracts(
        project.root,
        toolsets.filter(({ name }) => chosen.has(name)),
      )
    : undefined;
  const contracts = readContracts(project.root);
  const asked = live ? workers.filter(({ name }) => chosen.has(name)) : [];
  const fromDatabases = live
    ? await (await import("./live/live.ts")).liveFindings(project, asked)
    : [];
  // A waiver for a database that was not asked is not stale.
  const waive = policy.waive.filter(
    ({ rule, worker }) =>
      rule !== "database" || asked.some(({ name }) => name === (worker ?? name)),
  );
  const { findings, tokens } = await checkTools(toolsets, {
    policy: { ...policy, waive },
    contracts,
    findings: [...wranglerFindings(project, workers), ...fromDatabases],
  });
  const mine = findings.filter(({ worker, agent }) =>
    agent
      ? policy.agents[agent]!.workers.some((name) => chosen.has(name))
      : worker === undefined || chosen.has(worker),
  );
  return {
    findings: locate(project, workers, mine),
    tokens: tokens.filter(({ worker }) => chosen.has(worker)),
    recorded,
    hasContracts: contracts !== undefined,
  };
}
