import { headingOf, roomIn } from "./parts.ts";
import type { Piece } from "./parts.ts";
import { countLines } from "./remainder.ts";
import type { Section } from "./remainder.ts";

// The most that is shown on each side of a match.
const REACH = 1000;
// A search ends with a longer note than a part does.
const LONGER_NOTE = 100;

export interface Matches {
  /** As many as fit the budget. */
  shown: string[];
  total: number;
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
  const pieces = new Map<Section, { end: number; part: number }[]>();
  parts.forEach((part, at) => {
    for (const { section, end } of part)
      (pieces.get(section) ?? pieces.set(section, []).get(section)!).push({ end, part: at + 1 });
  });
  const patterns = {
    line: patternOf(words),
    json: patternOf(words, JSON.stringify(words).slice(1, -1)),
  };
  const matches: Matches = { shown: [], total: 0 };
  let room = roomIn(budget) - LONGER_NOTE;
  const reach = Math.min(REACH, Math.floor(room / 4));

  for (const [section, places] of pieces) {
    const { text, unit } = section;
    let shownTo = 0;
    for (const { index, 0: found } of text.matchAll(patterns[unit === "line" ? "line" : "json"])) {
      const { part } = places.find(({ end }) => index < end) ?? places.at(-1)!;
      if (part < firstPart || index + found.length <= shownTo) continue;
      const from = Math.max(index - reach, Math.min(shownTo && shownTo + 1, index));
      const lines = unit === "line" ? 2 : 1;
      const before = text.slice(from, index).split("\n").slice(-lines).join("\n");
      const after = text
        .slice(index + found.length, index + found.length + reach)
        .split("\n", lines)
        .join("\n");
      const start = index - before.length;
      shownTo = index + found.length + after.length;
      matches.total++;
      if (matches.nextPart) continue;
      const shown = [
        `${headingOf(section, section.first + countLines(text, start), `, in part ${part}`)}\n`,
        start > 0 && text[start - 1] !== "\n" ? "…" : "",
        text.slice(start, shownTo),
        shownTo < text.length && text[shownTo] !== "\n" ? "…" : "",
      ].join("");
      room -= shown.length + 1;
      if (room < 0 && matches.shown.length > 0) matches.nextPart = part;
      else matches.shown.push(shown);
    }
  }
  return matches;
}

function patternOf(...spellings: string[]): RegExp {
  return RegExp(
    spellings.map((one) => one.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("|"),
    "giu",
  );
}
