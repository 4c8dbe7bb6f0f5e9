import { dirname } from "node:path";
import { addSignIn, checkSignIn } from "./add-sign-in.ts";
import { checkState } from "./add-state.ts";
import { addToWorker } from "./add-worker.ts";
import { existingIn, printChanges, writeMissing } from "./files.ts";
import { httpMask, maskNames } from "./mask-files.ts";
import { track } from "./track.ts";

export interface NewOptions {
  worker?: string;
  state?: boolean;
  signIn?: boolean;
}

export async function newMask(
  configPath: string,
  name: string,
  options: NewOptions,
): Promise<void> {
  const root = dirname(configPath);
  const names = maskNames(name);
  const files = httpMask(names);
  const [taken] = existingIn(root, files);
  if (taken) throw new Error(`${taken} exists, so nothing was written. Choose another name.`);
  const file = `masks/${names.slug}.ts`;
  const { worker = names.slug, state } = options;
  if (state) checkState(configPath, [worker]);
  if (options.signIn) checkSignIn(configPath, [worker]);
  const { changed, todo } = await addToWorker({
    configPath,
    worker,
    mask: { file, exportName: names.exportName },
  });
  const written = writeMissing(root, files);
  const tracked = await track(configPath, state ? [worker] : []);
  printChanges(
    [...written, ...changed, ...tracked.changed],
    [...todo, ...tracked.todo],
    tracked.notes,
  );
  if (options.signIn) await addSignIn(configPath, worker);
  console.log(`\nNext: put your API's URL, path and fields in ${file}.`);
}

export async function newState(configPath: string, worker?: string): Promise<void> {
  const { changed, todo, notes } = await track(configPath, worker ? [worker] : [], true);
  printChanges(changed, todo, notes);
  if (changed.length + todo.length > 0) return;
  console.log(
    worker
      ? `${worker} has state already.`
      : "No Worker needs state for taint. Name one with --worker.",
  );
}
