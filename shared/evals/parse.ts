import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import type { Document, YAMLError } from "yaml";
import { pathText } from "../schema/field-path.ts";
import type { Problem } from "../schema/shape.ts";
import { printable } from "../util/printable.ts";
import { readPack } from "./pack.ts";
import type { Pack } from "./pack.ts";

export const MAX_PACK_SIZE = 2_000_000;
const MAX_LISTED = 30;
const ITEMS = new Map<unknown, string>([
  ["cases", "the case"],
  ["tasks", "the task"],
]);
const QUOTE =
  "Put text that holds a colon or starts with a sign in quotes, and line up the indents.";
const FIXES: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces.",
  DUPLICATE_KEY: 'Remove one, or start a new case with "- name:".',
  MULTIPLE_DOCS: 'Remove the "---" line.',
};

export interface PackFile {
  file: string;
  pack: Pack;
  /** Words problems as `file:line: what: fix`. */
  describe: (problems: Problem[]) => string;
}

/** Where the deepest part of the path that is written starts. */
function offsetOf(document: Document, path: readonly unknown[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && key.value === step)
      : undefined;
    const start = pair?.key ?? (isSeq(node) ? node.get(step, true) : undefined);
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = pair ? pair.value : start;
  }
  return offset;
}

/** In `user: Where is order #1001?` YAML drops all from the #, and the case would test something else. */
function cutShort(document: Document): [number, string][] {
  const found: [number, string][] = [];
  visit(document, {
    Scalar(_, { type, comment, range }) {
      if (type === "PLAIN" && comment && /^\S/.test(comment)) {
        found.push([
          range![0],
          'YAML drops the text from "#" on. Put the value in quotes, or a space after a comment\'s "#".',
        ]);
      }
    },
  });
  return found;
}

/** What comes along with text from a web page or a chat, and is hard to see in YAML's own errors. */
function pasted(text: string): [number, string][] {
  const found = /^```|^[ -]*(\w[\w.-]*:)?\u00a0/m.exec(text);
  if (!found) return [];
  const fix =
    found[0] === "```" ? "Remove the ``` lines." : "Replace the no-break spaces with plain ones.";
  return [[found.index, fix]];
}

function syntaxFault({ pos, code, message }: YAMLError): [number, string] {
  return [pos[0], `${message}. ${FIXES[code] ?? QUOTE}`];
}

/** Reads a pack's YAML. It throws with the file, line and fix of each problem. */
export function parsePack(written: string, file: string): PackFile {
  const text = written.replace(/\r\n?/g, "\n");
  if (text.length > MAX_PACK_SIZE) throw new Error(`${file}: is over 2 MB. Split the pack.`);
  if (/[\0\uFFFD]/.test(text)) throw new Error(`${file}: is not UTF-8. Save it as UTF-8.`);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    schema: "failsafe",
    merge: true,
    lineCounter,
    prettyErrors: false,
  });
  const list = (faults: [number, string][]): string => {
    const lines = faults
      .slice(0, MAX_LISTED)
      .map(([at, what]) => `${file}:${lineCounter.linePos(at).line}: ${what}`);
    if (faults.length > MAX_LISTED) lines.push(`${file}: and ${faults.length - MAX_LISTED} more`);
    return printable(lines.join("\n"));
  };
  const describe = (problems: Problem[]): string =>
    list(
      problems.map(({ path, message }) => {
        const item = path.length > 1 && ITEMS.get(path[0]);
        return [
          offsetOf(document, path),
          `${pathText(path.slice(item ? 2 : 0)) || item || "the pack"} ${message}`,
        ];
      }),
    );

  // Errors after the first mostly follow from it.
  const syntax = [
    ...pasted(text),
    ...[...document.errors, ...document.warnings].map(syntaxFault),
  ].slice(0, 1);
  const faults = syntax.length > 0 ? syntax : cutShort(document);
  if (faults.length > 0) throw new Error(list(faults));
  let data: unknown;
  try {
    data = document.toJS();
  } catch (cause) {
    throw new Error(`${file}: ${(cause as Error).message}. Put text that starts with * in quotes.`);
  }
  const { value: pack, problems } = readPack(data);
  if (problems) throw new Error(describe(problems));
  return { file, pack, describe };
}
