import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readTextFile } from "../read-text-file.ts";
import { appended } from "../scaffold/files.ts";
import { fromWrangler } from "../toolchain.ts";
import { editFile } from "./edit-vars.ts";

type Values = Record<string, string>;

/** The file for a Worker's local secrets, from the project's root, and the secrets that it has now. */
export function devVarsFile(configPath: string, worker: string): { file: string; values: Values } {
  const root = dirname(configPath);
  const file = existsSync(join(root, `.dev.vars.${worker}`)) ? `.dev.vars.${worker}` : ".dev.vars";
  // Wrangler would replace the bytes that it cannot read, in silence.
  if (existsSync(join(root, file))) readTextFile(join(root, file));
  const { unstable_getVarsForDev: read } = fromWrangler("wrangler");
  const found = Object.entries(read(configPath, undefined, {}, worker, true));
  return {
    file,
    values: Object.fromEntries(found.map(([name, one]) => [name, one.value as string])),
  };
}

/** dotenv has three kinds of quotes and no escapes, but for \n and \r between double quotes. */
function line([name, value]: [string, string]): string {
  if (!/[#\r\n]|^[\s'"`]|\s$/.test(value)) return `${name}=${value}\n`;
  const refuse = (why: string): never => {
    throw new Error(`The value of ${name} cannot be written to .dev.vars, since it ${why}.`);
  };
  if (value.endsWith("\\")) refuse("needs quotes and ends in a backslash");
  const mark = ["'", "`"].find((one) => !value.includes(one));
  if (mark && !value.includes("\r")) return `${name}=${mark}${value}${mark}\n`;
  if (/"|\\[nr]/.test(value)) refuse("has too many kinds of quotes");
  return `${name}="${value.replaceAll("\r", "\\r").replaceAll("\n", "\\n")}"\n`;
}

/** Has git ignore the file, and names .gitignore if that took an edit. */
function keepOutOfGit(root: string, file: string): string[] {
  if (spawnSync("git", ["ls-files", "--error-unmatch", file], { cwd: root }).status === 0) {
    throw new Error(`git tracks ${file}, so no secret is put there. Run: git rm --cached ${file}`);
  }
  const path = join(root, ".gitignore");
  const text = existsSync(path) ? readTextFile(path, { keepBom: true }) : "";
  if (text.split("\n").some((one) => [".dev.vars*", file].includes(one.trim()))) return [];
  writeFileSync(path, appended(text, ".dev.vars*\n"));
  return [".gitignore"];
}

/** Adds a Worker's local secrets, and names the files written. One that is set keeps its value. */
export function addDevVars(configPath: string, worker: string, secrets: Values): string[] {
  const root = dirname(configPath);
  const { file, values } = devVarsFile(configPath, worker);
  const added = Object.entries(secrets).filter(([name]) => !values[name]);
  if (added.length === 0) return [];
  const path = join(root, file);
  const isNew = !existsSync(path);
  // Wrangler stops reading .env once there is a .dev.vars, so a new one takes over its values.
  const lines = [...(isNew ? Object.entries(values) : []), ...added].map(line).join("");
  const ignoring = keepOutOfGit(root, file);
  if (isNew) writeFileSync(path, lines, { flag: "wx", mode: 0o600 });
  else editFile(path, (text) => appended(text, lines));
  return [...ignoring, file];
}
