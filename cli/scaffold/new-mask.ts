import { dirname } from "node:path";
import { addToWorker } from "./add-worker.ts";
import { existingIn, printChanges, writeMissing } from "./files.ts";
import { httpMask, maskNames } from "./mask-files.ts";

export function newMask(configPath: string, name: string, worker?: string): void {
  const root = dirname(configPath);
  const names = maskNames(name);
  const files = httpMask(names);
  const [taken] = existingIn(root, files);
  if (taken) throw new Error(`${taken} exists, so nothing was written. Choose another name.`);
  const file = `masks/${names.slug}.ts`;
  const { changed, todo } = addToWorker({
    configPath,
    worker: worker ?? names.slug,
    mask: { file, exportName: names.exportName },
  });
  printChanges([...writeMissing(root, files), ...changed], todo);
  console.log(`\nNext: put your API's URL, path and fields in ${file}.`);
}
