import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { withContracts } from "../../shared/tooling.ts";
import type { CheckedToolset, Contracts } from "../../shared/tooling.ts";
import { editFile } from "../project/edit-vars.ts";
import { readTextFile } from "../read-text-file.ts";

export const CONTRACTS_FILE = "toolmask.contracts.json";

const ContractFile = v.object({
  format: v.literal(1, "This toolmask reads only format 1. Upgrade toolmask"),
  workers: v.record(v.string(), v.record(v.string(), v.record(v.string(), v.looseObject({})))),
});

function parse(path: string): Contracts {
  try {
    const file: unknown = JSON.parse(readTextFile(path));
    v.assert(ContractFile, file);
    return file.workers;
  } catch (cause) {
    throw new Error(`${path} cannot be read`, { cause });
  }
}

function print(workers: Contracts): string {
  return `${JSON.stringify({ format: 1, workers }, null, 2)}\n`;
}

/** `undefined` until a project first records. */
export function readContracts(root: string): Contracts | undefined {
  const path = join(root, CONTRACTS_FILE);
  return existsSync(path) ? parse(path) : undefined;
}

/** Adds the new versions, and answers how many there were. */
export function recordContracts(root: string, toolsets: CheckedToolset[]): number {
  const path = join(root, CONTRACTS_FILE);
  const count = (contracts: Contracts): number =>
    Object.values(contracts)
      .flatMap((tools) => Object.values(tools))
      .flatMap((versions) => Object.keys(versions)).length;
  if (!existsSync(path)) writeFileSync(path, print({}), { flag: "wx" });
  let added = 0;
  editFile(path, (text) => {
    const before = parse(path);
    const after = withContracts(before, toolsets);
    added = count(after) - count(before);
    return added > 0 ? print(after) : text;
  });
  return added;
}
