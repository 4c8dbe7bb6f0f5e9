import { pickOperations, printOperations } from "./choose.ts";
import { withSample } from "./curl/mend.ts";
import { draftOperations } from "./draft-operations.ts";
import type { DraftingOptions } from "./draft-operations.ts";
import { loadDescription } from "./load.ts";
import { findOperation, listOperations, search, withTag } from "./operations.ts";
import { saveDrafts } from "./save-drafts.ts";
import type { SaveOptions } from "./save-drafts.ts";

export interface ImportOptions extends DraftingOptions, SaveOptions {
  operation?: string[];
  tag?: string[];
  /** A saved answer. */
  sample?: string;
  search?: string;
  list?: boolean;
  json?: boolean;
}

export async function importApi(source: string, options: ImportOptions): Promise<void> {
  const api = await loadDescription(source);
  const all = listOperations(api);
  if (all.length === 0) throw new Error('The description has no operations under "paths".');
  let chosen = options.operation?.map((id) => findOperation(all, id));
  if (options.sample) chosen = [await withSample(api, chosen![0]!, options.sample)];
  const tagged = options.tag && [...new Set(options.tag.flatMap((tag) => withTag(all, tag)))];
  const lists = options.list || options.json || options.search !== undefined;
  if (tagged && !lists)
    return saveDrafts(draftOperations(api, chosen ?? [], options, tagged), options);
  if (!chosen) {
    const found = search(tagged ?? all, options.search ?? "");
    if (found.length === 0)
      throw new Error(`None of the ${all.length} operations has all those words.`);
    if (options.list || options.json || !process.stdin.isTTY || !process.stdout.isTTY) {
      printOperations(found, options.json);
      return console.error(
        `${found.length} of ${all.length} operations. Draft one with --operation ID.`,
      );
    }
    chosen = await pickOperations(found);
  }

  await saveDrafts(draftOperations(api, chosen, options), options);
}
