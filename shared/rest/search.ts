import { headingOf, roomIn } from "./parts.ts";
import type { Piece } from "./parts.ts";
import { countLines } from "./remainder.ts";
import type { Section } from "./remainder.ts";

// The most that is shown on each side of a match.
const REACH = 1000;
// A search ends with a longer note than a part does.
const LONGER_NOTE = 100;

export interface Matches {
  /** As many as fit the budget. Matches that are close share one. */
  shown: string[];
  /** The part that holds the first one which did not fit. */
  nextPart?: number;
}

/** The items, members and lines that hold `words`, in any case. Lines come with their neighbours. */
export function search(
  parts: Piece[][],
  words: string,
  budget: number,
  firstPart: number,
): Matches {
  const shown: string[] = [];
  let room = roomIn(budget) - LONGER_NOTE;
  const reach = Math.min(REACH, Math.floor(room / 4));
  const spellings = [words, JSON.stringify(words).slice(1, -1)];
  const escaped = spellings.map((one) => one.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  const pattern = RegExp(escaped.join("|"), "giu");
  const shownTo = new Map<Section, number>();

  for (let part = firstPart; part <= parts.length; part++) {
    for (const { section, start, end, line } of parts[part - 1]!) {
      // Past its end, for a match that a part's edge runs through.
      const text = section.text.slice(start, end + spellings[1]!.length);
      for (const { index, 0: found } of text.matchAll(pattern)) {
        const [at, floor] = [start + index, shownTo.get(section) ?? -1];
        if (at >= end || at + found.length <= floor) continue;
        const [from, to] = around(section, at, at + found.length, reach, floor);
        const before = section.text.slice(Math.min(from, start), Math.max(from, start));
        const number = line + Math.sign(from - start) * countLines(before);
        const match = `${headingOf(section, number, `, in part ${part}`)}\n${excerptOf(section, from, to)}`;
        room -= match.length + 1;
        if (room < 0 && shown.length > 0) return { shown, nextPart: part };
        shown.push(match);
        shownTo.set(section, to);
      }
    }
  }
  return { shown };
}

/** What is shown with a match. It goes back no further than `floor`, where the last one ended. */
function around(
  { text, unit }: Section,
  start: number,
  end: number,
  reach: number,
  floor: number,
): [from: number, to: number] {
  const lines = unit === "line" ? 2 : 1;
  const before = text
    .slice(Math.max(start - reach, floor + 1), start)
    .split("\n")
    .slice(-lines);
  const after = text.slice(end, end + reach).split("\n", lines);
  return [start - before.join("\n").length, end + after.join("\n").length];
}

function excerptOf({ text }: Section, from: number, to: number): string {
  const mark = (beside = "\n"): string => (beside === "\n" ? "" : "…");
  return mark(text[from - 1]) + text.slice(from, to) + mark(text[to]);
}
