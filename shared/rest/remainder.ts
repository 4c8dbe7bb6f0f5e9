import type { Cuts } from "../mask/budget.ts";
import { textOf } from "../mask/result.ts";
import type { Content, Presentation } from "../mask/result.ts";
import { isCursor, isNextLink, withoutCursorLines } from "../schema/cursors.ts";
import { dataIn } from "../schema/cut-content.ts";
import { pathText } from "../schema/field-path.ts";
import { isRecord } from "../schema/json-schema.ts";
import { isLongerThan } from "../util/json-length.ts";

/** The most characters of one remainder. */
export const MAX_SIZE = 2_000_000;
// About what a section takes beside its name and its text.
const SECTION_SIZE = 50;
// Anything longer is data, whatever its name.
const MAX_CURSOR = 2000;

/** The end of one list, text or object. A list has an item a line, and an object a member a line. */
export interface Section {
  name: string;
  unit: "item" | "line" | "member" | "block";
  /** The number of its first line within the whole, counted from 1. */
  first: number;
  /** The start of that line has been shown. */
  continues?: boolean;
  text: string;
}

/** All that a cut took from one form of a result. */
export interface Remainder {
  sections: Section[];
  /** Cursors, and flags that the cut changed. They hold only after all the sections. */
  withheld: string[];
  /** It passed `MAX_SIZE`, and its end is gone. */
  incomplete: boolean;
}

export type Form = "data" | "content";

type Path = (string | number)[];

export function remainderOf(form: Form, whole: Presentation, cuts: Cuts): Remainder {
  const finder = new Finder();
  if (form === "data") finder.data(whole.data, cuts.data?.value ?? whole.data, []);
  else if (cuts.content) finder.blocks(whole.content!, cuts.content.byBlock);
  return finder.found;
}

export function countLines(text: string, end = text.length): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

function isCursorText(text: string): boolean {
  return text.length < MAX_CURSOR && text.trim() !== "" && !withoutCursorLines(text, []).trim();
}

/** Compares a result with what a cut has left of it, and so needs no knowledge of how that chose. */
class Finder {
  readonly found: Remainder = { sections: [], withheld: [], incomplete: false };
  #room = MAX_SIZE;
  #block = "";

  blocks(blocks: readonly Content[], left: readonly (Content | undefined)[]): void {
    // Where each block is an item of one line, a heading for each would take more than they do.
    let items: string[] = [];
    const endItems = (next: number): void => {
      this.#block = "";
      this.#lines([], "block", next + 1 - items.length, items, (item) => item);
      items = [];
    };
    blocks.forEach((block, at) => {
      const shown = left[at];
      const text = block.type === "resource_link" ? JSON.stringify(block) : textOf(block);
      const uri = block.type === "resource" ? ` (${block.resource.uri})` : "";
      if (!shown && !uri && !text.includes("\n") && !isCursorText(text))
        return void items.push(text);
      endItems(at);
      if (shown === block) return;
      this.#block = blocks.length > 1 || uri ? `block ${at + 1}${uri}` : "";
      const start = shown ? textOf(shown) : "";
      // JSON is cut as data, unless that could not make it fit.
      const data = !text.startsWith(start) && dataIn(start);
      const wholeData = data && dataIn(text);
      if (wholeData) this.data(wholeData, data, []);
      else this.#text(text, start, []);
    });
    endItems(blocks.length);
  }

  data(whole: unknown, left: unknown, path: Path): void {
    if (whole === left) return;
    if (typeof whole === "string") this.#text(whole, left as string, path);
    else if (Array.isArray(whole)) this.#list(whole, left as unknown[], path);
    else if (isRecord(whole) && !JSON.isRawJSON(whole))
      this.#object(whole, left as Record<string, unknown>, path);
  }

  #list(whole: unknown[], left: unknown[], path: Path): void {
    const losesLink = whole.some(isNextLink) && !left.some(isNextLink);
    const items = losesLink ? whole.filter((item) => !isNextLink(item)) : whole;
    if (losesLink) this.#withhold(path, whole.filter(isNextLink));
    left.forEach((item, at) => this.data(items[at], item, [...path, at]));
    const json = (item: unknown): string => JSON.stringify(item) ?? "null";
    this.#lines(path, "item", left.length + 1, items.slice(left.length), json);
  }

  #object(whole: Record<string, unknown>, left: Record<string, unknown>, path: Path): void {
    const missing: string[] = [];
    for (const [key, value] of Object.entries(whole)) {
      const shown = Object.hasOwn(left, key) ? left[key] : undefined;
      if (value === shown) continue;
      const isHeld =
        shown === undefined
          ? isCursor(key, value, true) && !isLongerThan(value, MAX_CURSOR)
          : typeof value === "boolean" || (!shown && isCursor(key, value, true));
      if (isHeld) this.#withhold([...path, key], value);
      else if (shown === undefined) missing.push(key);
      else this.data(value, shown, [...path, key]);
    }
    const member = (key: string): string => `${JSON.stringify(key)}:${JSON.stringify(whole[key])}`;
    this.#lines(path, "member", Object.keys(left).length + 1, missing, member);
  }

  #text(whole: string, left: string, path: Path): void {
    let at = left.length;
    if (!whole.startsWith(left)) {
      // The lines that the start lacks named a cursor.
      at = 0;
      left.split("\n").forEach((line, index, lines) => {
        const wanted = index < lines.length - 1 ? `${line}\n` : line;
        while (at < whole.length && !whole.startsWith(wanted, at)) {
          const end = whole.indexOf("\n", at) + 1 || whole.length;
          this.found.withheld.push(whole.slice(at, end).trimEnd());
          at = end;
        }
        at += wanted.length;
      });
    }
    const continues = at > 0 && whole[at] !== "\n";
    if (at > 0 && !continues) at++;
    const text = whole.slice(at);
    if (isCursorText(text)) this.found.withheld.push(text);
    else if (text)
      this.#add(path, { unit: "line", first: countLines(whole, at) + 1, continues, text });
  }

  #lines<Item>(
    path: Path,
    unit: Section["unit"],
    first: number,
    items: Item[],
    write: (item: Item) => string,
  ): void {
    const lines: string[] = [];
    for (let size = 0; lines.length < items.length && size <= this.#room + 1;) {
      lines.push(write(items[lines.length]!));
      size += lines.at(-1)!.length + 1;
    }
    if (items.length > 0) this.#add(path, { unit, first, text: lines.join("\n") });
  }

  #add(path: Path, section: Omit<Section, "name">): void {
    const name = this.#nameOf(path);
    const room = this.#room - name.length - SECTION_SIZE;
    let { text } = section;
    this.#room = room - text.length;
    if (this.#room < 0) {
      this.found.incomplete = true;
      if (room <= 0) return;
      const end = text.lastIndexOf("\n", room);
      text = text.slice(0, end > 0 ? end : room);
    }
    this.found.sections.push({ ...section, name, text });
  }

  #withhold(path: Path, value: unknown): void {
    const line = `${pathText(path)}: ${JSON.stringify(value)}`;
    this.#room -= line.length;
    if (this.#room < 0) this.found.incomplete = true;
    else this.found.withheld.push(line);
  }

  #nameOf(path: Path): string {
    return [this.#block, pathText(path)].filter(Boolean).join(" ") || "the result";
  }
}
