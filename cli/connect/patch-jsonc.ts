import { isDeepStrictEqual } from "node:util";
import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  parseTree,
} from "jsonc-parser";
import type { Edit, Node } from "jsonc-parser";
import { isRecord } from "../../shared/tooling.ts";
import { inStyleOf } from "../scaffold/files.ts";

// jsonc-parser's own modify() deletes the comments beside a removed key, and moves the comment
// behind the last key to an added one. So the edits are made here, on its tree.

const end = (node: Node): number => node.offset + node.length;
const insert = (offset: number, content: string): Edit => ({ offset, length: 0, content });
const nodeAt = (text: string, path: string[]): Node | undefined =>
  findNodeAtLocation(parseTree(text)!, path);

const indentUnit = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))![0];
}

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll("\n", `\n${indent}`);
}

/** The offset of the comma behind a property, if it has one. */
function commaAfter(text: string, property: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(end(property));
  scanner.scan();
  const offset = scanner.getTokenOffset();
  return text[offset] === "," ? offset : undefined;
}

function add(text: string, object: Node, key: string, value: unknown): Edit[] {
  const outer = indentAt(text, object.offset);
  const indent = outer + indentUnit(text);
  const at = text.slice(0, end(object) - 1).trimEnd().length;
  const close = text.slice(at, end(object)).includes("\n") ? "" : `\n${outer}`;
  const line = `\n${indent}${JSON.stringify(key)}: ${render(text, value, indent)}${close}`;
  const last = object.children!.at(-1);
  const comma = last && commaAfter(text, last) === undefined ? [insert(end(last), ",")] : [];
  return [...comma, insert(at, inStyleOf(text, line))];
}

function remove(text: string, property: Node): Edit[] {
  const siblings = property.parent!.children!;
  const previous = siblings[siblings.indexOf(property) - 1];
  const comma = commaAfter(text, property) ?? (previous && commaAfter(text, previous));
  const hasOwnLine = /^,?[ \t]*\r?\n/.test(text.slice(end(property)));
  const start = hasOwnLine ? text.slice(0, property.offset).trimEnd().length : property.offset;
  const edits = [{ offset: start, length: end(property) - start, content: "" }];
  return comma === undefined ? edits : [...edits, { offset: comma, length: 1, content: "" }];
}

/** Adds to the end of a list, so that the comments in it stay. */
function append(text: string, list: Node, items: unknown[]): Edit[] {
  const last = list.children!.at(-1)!;
  const indent = indentAt(text, last.offset);
  const spansLines = text.slice(last.offset, end(last)).includes("\n");
  const written = items.map((item) =>
    spansLines ? `,\n${indent}${render(text, item, indent)}` : `, ${JSON.stringify(item)}`,
  );
  return [insert(end(last), inStyleOf(text, written.join("")))];
}

function patchAt(text: string, path: string[], value: unknown): string {
  const node = nodeAt(text, path);
  if (!node)
    return applyEdits(text, add(text, nodeAt(text, path.slice(0, -1))!, path.at(-1)!, value));
  if (value === undefined) return applyEdits(text, remove(text, node.parent!));
  const old: unknown = structuredClone(getNodeValue(node));
  if (isDeepStrictEqual(old, value)) return text;
  if (isRecord(old) && isRecord(value)) {
    const keys = Object.keys({ ...value, ...old });
    return keys.reduce((next, key) => patchAt(next, [...path, key], value[key]), text);
  }
  const kept = Array.isArray(old) ? old.length : 0;
  if (kept > 0 && Array.isArray(value) && isDeepStrictEqual(old, value.slice(0, kept)))
    return applyEdits(text, append(text, node, value.slice(kept)));
  const content = inStyleOf(text, render(text, value, indentAt(text, node.offset)));
  return applyEdits(text, [{ offset: node.offset, length: node.length, content }]);
}

/** Changes JSON text as little as it takes to hold `settings`. Comments and layout stay. */
export function patchJsonc(text: string, settings: Record<string, unknown>): string {
  const start = /(^|\n)$/.test(text) ? "{}\n" : "\n{}\n";
  return patchAt(parseTree(text) ? text : text + inStyleOf(text, start), [], settings);
}
