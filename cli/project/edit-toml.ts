import { patch } from "@decimalturn/toml-patch";
import { isRecord } from "../../shared/tooling.ts";
import { appended, inStyleOf } from "../scaffold/files.ts";

const COMMENT = /^(?:[^#"'\n]|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')*(#.*)/gm;

const key = (name: string): string => (/^[\w-]+$/.test(name) ? name : JSON.stringify(name));

export function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([name, one]) => `${key(name)} = ${inline(one)}`);
  return pairs.length > 0 ? `{ ${pairs.join(", ")} }` : "{}";
}

const line = (keys: string[], value: unknown): string =>
  `${keys.map(key).join(".")} = ${inline(value)}\n`;

/** toml-patch puts a new line below the comment that heads the next table. This lifts it back. */
function liftAddedLines(before: string, after: string): string {
  const old = before.split(/(?<=\n)/);
  const lines = after.split(/(?<=\n)/);
  let at = lines.findIndex((text, index) => text !== old[index]);
  const added = lines.splice(at, lines.length - old.length);
  if (lines.join("") !== before || !added.at(-1)?.endsWith("\n")) return after;
  while (/^\s*(#|$)/.test(lines[at - 1] ?? "top")) at--;
  return lines.toSpliced(at, 0, ...added).join("");
}

const commentsIn = (toml: string): string[] => [...toml.matchAll(COMMENT)].map(([, text]) => text!);

/**
 * toml-patch removes a key's comments with it, and with a table even those that head the next one.
 * This puts them back where the change begins.
 */
function keepComments(before: string, after: string): string {
  const lost = commentsIn(before);
  for (const comment of commentsIn(after)) {
    if (lost.includes(comment)) lost.splice(lost.indexOf(comment), 1);
  }
  const old = before.split(/(?<=\n)/);
  const lines = after.split(/(?<=\n)/);
  const at = old.findIndex((text, index) => text !== lines[index]);
  return lines.toSpliced(at, 0, ...lost.map((text) => inStyleOf(before, `${text}\n`))).join("");
}

/** Changes TOML text to hold `settings`, and loses no comment. */
export function patched(
  toml: string,
  settings: object,
  format: { inlineTableStart: number },
): string {
  return keepComments(toml, liftAddedLines(toml, patch(toml, settings, format)));
}

/** The text with a setting as a person would add it, which is right only if the key is new. */
function byHand(toml: string, keys: string[], value: unknown): string | undefined {
  const [table, rest] = [keys.slice(0, 2).map(key).join("."), keys.slice(2)];
  if (keys.length === 1) return inStyleOf(toml, line(keys, value)) + toml;
  if (rest.length === 0 && isRecord(value)) {
    const lines = Object.entries(value).map(([name, one]) => line([name], one));
    return appended(toml, `\n[${table}]\n${lines.join("")}`);
  }
  // toml-patch keeps a Worker's variables together.
  if (rest[0] === "vars") return undefined;
  const heads = toml.matchAll(/^[ \t]*\[([\w.-]+)\].*\r?\n(?:[ \t]*(?:name|main)\b.*\r?\n)*/gm);
  const head = [...heads].find(([, name]) => name === table);
  const at = head && head.index + head[0].length;
  return at ? toml.slice(0, at) + inStyleOf(toml, line(rest, value)) + toml.slice(at) : undefined;
}

/** Texts that may hold `settings`, where only `value` at `keys` is new. The best laid out is first. */
export function* tomlEdits(
  toml: string,
  settings: object,
  keys: string[],
  value: unknown,
): Generator<string> {
  const plain = value === undefined ? undefined : byHand(toml, keys, value);
  if (plain) yield plain;
  const tables = [...toml.matchAll(/^[ \t]*\[\[(.*?)\]\]/gm)].map(([, name]) => name!);
  // toml-patch would rearrange the file to turn such tables into one value.
  if (tables.some((name) => name.replace(/["'\s]/g, "") === keys.join("."))) {
    const added: unknown = Array.isArray(value) && value.at(-1);
    if (isRecord(added)) {
      const lines = Object.entries(added).map(([name, one]) => line([name], one));
      yield appended(toml, `\n[[${keys.map(key).join(".")}]]\n${lines.join("")}`);
    }
    const name = keys.at(-1);
    throw new Error(`${name} is written as [[tables]]. Write it as ${name} = [{ ... }] first.`);
  }
  yield patched(toml, settings, { inlineTableStart: 3 });
}
