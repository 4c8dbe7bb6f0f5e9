import { countLines } from "./remainder.ts";
import type { Remainder, Section } from "./remainder.ts";

// Held back from the budget for the note that ends a part.
const NOTE_ROOM = 200;
const MAX_NAME = 100;
// A smaller piece of a section is not worth its heading.
const MIN_PIECE = 100;

/** The stretch of a section that is in one part. */
export interface Piece {
  section: Section;
  start: number;
  end: number;
  /** The number of the line in which it starts. */
  line: number;
  heading: string;
}

export function headingOf({ name, unit }: Section, line: number, more = ""): string {
  return `[${name.length > MAX_NAME ? `…${name.slice(-MAX_NAME)}` : name}, from ${unit} ${line}${more}]`;
}

export const roomIn = (budget: number): number => Math.max(budget - NOTE_ROOM, 300);

/** Splits between lines, and inside one only if it is longer than a part. */
export function partsOf({ sections }: Remainder, budget: number): Piece[][] {
  const parts: Piece[][] = [[]];
  let room = roomIn(budget);
  for (const section of sections) {
    const { text } = section;
    let { first: line, continues } = section;
    for (let start = 0; start <= text.length;) {
      const heading = headingOf(section, line, continues ? ", continued" : "");
      const reach = start + room - heading.length - 2;
      const lineEnd =
        reach >= text.length
          ? text.length
          : start + text.slice(start, Math.max(reach + 1, 0)).lastIndexOf("\n");
      const atLine = reach >= start && lineEnd >= start;
      const isFresh = parts.at(-1)!.length === 0;
      if (!isFresh && lineEnd < text.length && (!atLine || reach - start < MIN_PIECE)) {
        parts.push([]);
        room = roomIn(budget);
        continue;
      }
      const end = atLine ? lineEnd : reach - Number(/[\uD800-\uDBFF]/.test(text[reach - 1]!));
      parts.at(-1)!.push({ section, start, end, line, heading });
      room -= heading.length + end - start + 2;
      line += countLines(text.slice(start, end)) + Number(atLine);
      [start, continues] = [end + Number(atLine), !atLine];
    }
  }
  return parts;
}

export function partText(pieces: readonly Piece[]): string {
  return pieces
    .map(({ section, start, end, heading }) => `${heading}\n${section.text.slice(start, end)}`)
    .join("\n");
}
