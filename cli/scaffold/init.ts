import { existsSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { packageManager } from "../packages.ts";
import { editFile } from "../project/edit-vars.ts";
import { configIn, findConfig, nearestConfig } from "../project/find-config.ts";
import { addToWorker } from "./add-worker.ts";
import type { Added } from "./add-worker.ts";
import { appended, existingIn, printChanges, writeMissing } from "./files.ts";
import { installedAt } from "./installed-at.ts";
import { asSource, completeManifest, ownSource, readManifest, versionIn } from "./manifest.ts";
import { SAMPLE_MASK } from "./mask-files.ts";
import { IGNORED, projectFiles } from "./project-files.ts";

function adviceOn(file: string): string[] {
  if (file === "tsconfig.json")
    return [
      'See that tsconfig.json includes masks/ and workers/, and sets "allowImportingTsExtensions".',
    ];
  if (!file.startsWith("wrangler.")) return [];
  return [
    `See that ${file} sets minify = true, preview_urls = false, observability.enabled = true, and the three lines under "Cold starts" in toolmask's docs/reference/server.md.`,
  ];
}

function findSource(from?: string): string {
  const source = from === undefined ? ownSource() : asSource(from, ".");
  if (source) return source;
  const problem =
    from === undefined
      ? "Where this toolmask came from is not recorded"
      : `"${from}" is neither a URL nor a path that exists`;
  throw new Error(`${problem}. Pass its git URL, tarball or checkout with --from.`);
}

/** Edits a file that may not exist yet, and names it if it has changed. */
function complete(root: string, path: string, edit: (text: string) => string): string[] {
  const changed = writeMissing(root, { [path]: "" });
  editFile(join(root, path), (text) => {
    const edited = edit(text);
    if (edited !== text) changed.push(path);
    return edited;
  });
  return changed;
}

function withIgnored(text: string): string {
  const lines = text.split("\n").map((line) => line.trim());
  const missing = IGNORED.filter((line) => !lines.includes(line));
  return missing.length > 0 ? appended(text, `${missing.join("\n")}\n`) : text;
}

/** A project that has masks needs no sample. */
async function addSample(root: string): Promise<Added> {
  const taken = ["masks", "workers/order-status.ts", ...Object.keys(SAMPLE_MASK)];
  if (taken.some((path) => existsSync(join(root, path)))) return { changed: [], todo: [] };
  const { changed, todo } = await addToWorker({
    configPath: configIn(root)!,
    worker: "order-status",
    mask: { file: "masks/order-status.ts", exportName: "orderStatus" },
  });
  return { changed: [...writeMissing(root, SAMPLE_MASK), ...changed], todo };
}

/** Writes what a project lacks, and names the files that it had already. */
function makeProject(root: string, from?: string): { changed: string[]; kept: string[] } {
  const manifest = readManifest(root);
  const source = versionIn(manifest, "toolmask") ?? findSource(from);
  const files = projectFiles(installedAt(root), basename(configIn(root) ?? "wrangler.toml"));
  const kept = existingIn(root, files);
  const changed = [
    ...complete(root, ".gitignore", withIgnored),
    ...complete(root, "package.json", (text) => completeManifest(text, manifest, source)),
    ...writeMissing(root, files),
  ];
  // npm would link to a folder, whose own valibot would then be a second copy.
  const path = source.startsWith("file:") && resolve(root, source.slice("file:".length));
  if (path && statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    const copied = (text: string): string =>
      /^install-links\b/m.test(text) ? text : appended(text, "install-links=true\n");
    changed.push(...complete(root, ".npmrc", copied));
  }
  return { changed, kept };
}

/** The configuration of the nearest project. With none, the current folder becomes one. */
export function ensureProject(given?: string): Added & { configPath: string } {
  const isNew = given === undefined && !nearestConfig();
  const { changed = [], kept = [] } = isNew ? makeProject(process.cwd()) : {};
  return { configPath: findConfig(given), changed, todo: kept.flatMap(adviceOn) };
}

export async function init(folder: string, from?: string): Promise<void> {
  const root = resolve(folder);
  const { changed, kept } = makeProject(root, from);
  const sample = await addSample(root);

  for (const file of kept) console.log(`kept ${file}`);
  printChanges([...changed, ...sample.changed], [...kept.flatMap(adviceOn), ...sample.todo]);
  const call =
    sample.changed.length > 0 ? ` --call order-status order_status '{"order_id":"1001"}'` : "";
  const where = root === process.cwd() ? "" : `, in ${folder}`;
  const npm = packageManager();
  const npx = npm === "pnpm" ? "pnpm" : "npx";
  console.log(`\nNext${where}:\n  ${npm} install\n  ${npm} test\n  ${npx} toolmask dev${call}`);
}
