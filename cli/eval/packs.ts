import { globSync, statSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import { load } from "../../shared/tooling.ts";
import type { PackFile } from "../../shared/tooling.ts";
import { readTextFile } from "../read-text-file.ts";

const { MAX_PACK_SIZE, parsePack } = await load.packParser();

const PACK_NAME = /\.eval\.ya?ml$/i;

function packsUnder(cwd: string): string[] {
  const files = globSync("**/*.*", {
    cwd,
    exclude: (path) => ["node_modules", "dist"].includes(basename(path)),
  });
  return files
    .filter((file) => PACK_NAME.test(file))
    .sort()
    .map((file) => resolve(cwd, file));
}

function readPacks(paths: string[], root: string): PackFile[] {
  const faults: string[] = [];
  const packs = paths.flatMap((path) => {
    const file = relative(root, path);
    try {
      if (statSync(path).size > MAX_PACK_SIZE)
        throw new Error(`${file}: is over 2 MB. Split the pack.`);
      return parsePack(readTextFile(path), file);
    } catch (error) {
      faults.push((error as Error).message);
      return [];
    }
  });
  if (faults.length > 0) throw new Error(faults.join("\n"));
  return packs;
}

/** Each name is a pack's file, a folder of packs or a Worker. With no name, all packs of the project. */
export function findPacks(root: string, names: string[]): PackFile[] {
  let all: PackFile[] | undefined;
  const named = (name: string): PackFile[] => {
    const stat = statSync(name, { throwIfNoEntry: false });
    if (stat?.isFile()) return readPacks([resolve(name)], root);
    const inside = stat ? readPacks(packsUnder(name), root) : [];
    if (inside.length > 0) return inside;
    const found = (all ??= readPacks(packsUnder(root), root)).filter(
      ({ pack }) => pack.worker === name,
    );
    if (found.length > 0) return found;
    throw new Error(
      `"${name}" is no pack, folder of packs or Worker with one. A pack's name ends in .eval.yaml.`,
    );
  };
  const packs = (names.length > 0 ? names : [root]).flatMap(named);
  return [...new Map(packs.map((one) => [one.file, one])).values()];
}
