import {
  chmodSync,
  closeSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { parse, patch } from "@decimalturn/toml-patch";
import { readTextFile } from "../read-text-file.ts";

interface Document {
  env: Record<string, { vars?: Record<string, unknown> }>;
}

/** toml-patch puts a new line below the comment that heads the next table. This lifts it back. */
export function liftAddedLines(before: string, after: string): string {
  const old = before.split(/(?<=\n)/);
  const lines = after.split(/(?<=\n)/);
  let at = lines.findIndex((line, index) => line !== old[index]);
  const added = lines.splice(at, lines.length - old.length);
  if (lines.join("") !== before || !added.at(-1)?.endsWith("\n")) return after;
  while (/^\s*(#|$)/.test(lines[at - 1] ?? "top")) at--;
  return lines.toSpliced(at, 0, ...added).join("");
}

/** Sets one variable of one Worker in TOML text. Comments and layout stay. */
export function setVar(toml: string, worker: string, name: string, value: string): string {
  const document: Document = parse(toml);
  const env = document.env[worker];
  if (!env) throw new Error(`There is no [env.${worker}].`);
  // toml-patch would rearrange the file to turn such tables into one value.
  if (Array.isArray(env.vars?.[name]) && new RegExp(`^\\s*\\[\\[.*\\b${name}\\b`, "m").test(toml)) {
    throw new Error(`${name} is written as [[tables]]. Write it as ${name} = [{ ... }] first.`);
  }
  (env.vars ??= {})[name] = value;
  return liftAddedLines(toml, patch(toml, document, { inlineTableStart: 3 }));
}

/** Replaces a file whole or not at all. The draft is also a lock, so no concurrent edit is lost. */
export function editFile(link: string, edit: (text: string) => string): void {
  const path = realpathSync(link);
  const draft = `${path}.lock`;
  try {
    closeSync(openSync(draft, "wx", 0o600));
  } catch (cause) {
    throw new Error(`Cannot lock ${path}. If nothing else is editing it, delete ${draft}`, {
      cause,
    });
  }
  try {
    writeFileSync(draft, edit(readTextFile(path, { keepBom: true })));
    chmodSync(draft, statSync(path).mode);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft);
    throw error;
  }
}
