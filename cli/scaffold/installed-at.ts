import { existsSync } from "node:fs";
import { dirname, join, matchesGlob, relative } from "node:path";
import { readManifest, versionIn } from "./manifest.ts";

const PACKAGE = "node_modules/toolmask";

function foldersUpFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

/** npm installs the packages of a workspace's members at its top. pnpm links them in each. */
function hoists(top: string, member: string): boolean {
  if (existsSync(join(top, "pnpm-workspace.yaml"))) return false;
  const { workspaces = [] } = readManifest(top);
  const patterns = Array.isArray(workspaces) ? workspaces : (workspaces.packages ?? []);
  return patterns.some((pattern) => matchesGlob(relative(top, member), join(pattern, ".")));
}

/**
 * The path from a project to its toolmask, or to where that will be installed. Links are not
 * followed, since pnpm's lead to a folder with a hash in its name.
 */
export function installedAt(root: string): string {
  const folders = foldersUpFrom(root);
  // Until the project depends on toolmask, a copy above it is someone else's.
  const installed =
    versionIn(readManifest(root), "toolmask") &&
    folders.find((folder) => existsSync(join(folder, PACKAGE)));
  const home = installed || folders.slice(1).find((top) => hoists(top, root)) || root;
  return relative(root, join(home, PACKAGE)).replaceAll("\\", "/");
}
