import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Setting } from "../../../shared/tooling.ts";
import { writeLock } from "../../pin/lock-file.ts";
import { addDevVars } from "../../project/dev-vars.ts";
import { addToWorker, checkWorker, createServingWorker } from "../../scaffold/add-worker.ts";
import type { Added } from "../../scaffold/add-worker.ts";
import { track } from "../../scaffold/track.ts";
import type { Tracked } from "../../scaffold/track.ts";
import { writeDraft } from "../write.ts";
import { toolsName, workerCode } from "./code.ts";
import type { Draft } from "./draft.ts";

/** A deployed Worker must be given these too, so the configuration gets a blank for each. */
function blanks({ server: { options } }: Draft): Record<string, string> {
  const settings = [options.url, ...Object.values(options.headers ?? {})].filter(
    (value): value is Setting => typeof value === "object" && value.kind === "variable",
  );
  return Object.fromEntries(settings.map(({ name }) => [name, ""]));
}

/** Writes the servers' secrets and files, and has one Worker serve their tools. */
export async function writeDrafts(
  configPath: string,
  worker: string,
  drafts: Draft[],
): Promise<Tracked> {
  const root = dirname(configPath);
  const moved = Object.assign({}, ...drafts.map(({ server }) => server.moved));
  const steps: Added[] = [{ changed: addDevVars(configPath, worker, moved), todo: [] }];
  // Each file follows those that it imports, so that a failure leaves a project that still loads.
  for (const { files, paths, lock } of drafts) {
    mkdirSync(dirname(join(root, paths.lock)), { recursive: true });
    writeLock(join(root, paths.lock), lock);
    for (const [file, text] of Object.entries(files)) writeDraft(join(root, file), text);
    steps.push({ changed: [paths.lock, ...Object.keys(files)], todo: [] });
  }
  const needsState = drafts.some((one) => one.needsState);
  const lists = drafts.map(({ server, paths }) => ({
    file: paths.tools,
    exportName: toolsName(server),
    isList: true,
  }));
  if (!checkWorker(configPath, worker)) {
    const source = workerCode(worker, lists, needsState);
    steps.push({ changed: await createServingWorker(configPath, worker, source, {}), todo: [] });
  }
  for (const [at, draft] of drafts.entries())
    steps.push(await addToWorker({ configPath, worker, mask: lists[at]!, vars: blanks(draft) }));
  const tracked = await track(configPath, needsState ? [worker] : [], true);
  steps.push(tracked);
  const names = Object.keys(moved).join(", ");
  return {
    changed: steps.flatMap(({ changed }) => changed),
    todo: steps.flatMap(({ todo }) => todo),
    notes: [
      ...tracked.notes,
      ...(names ? [`Kept out of the code, as local variables: ${names}.`] : []),
    ],
  };
}
