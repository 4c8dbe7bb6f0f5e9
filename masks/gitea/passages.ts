export interface Passage {
  place: string;
  text: string;
}

// The characters to quote on each side of a match.
const AROUND = 60;

const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

/** The whole words round a part of a text. */
function quote(text: string, from: number, to: number): string {
  const [start, end] = [Math.max(0, from - AROUND), to + AROUND];
  const before = text.slice(start, from);
  const after = text.slice(to, end);
  return [
    start > 0 ? before.replace(/^\S* |^/, "…") : before,
    text.slice(from, to),
    end < text.length ? after.replace(/ \S*$|$/, "…") : after,
  ]
    .join("")
    .toWellFormed();
}

/** Quotes the passages that have the whole phrase, or else the most of its words. */
export function bestPassages(passages: Passage[], phrase: string): Passage[] {
  const words = oneLine(phrase).split(" ");
  const terms = [words.join(" "), ...words.toSorted((a, b) => b.length - a.length)];
  const patterns = terms.map((term) => new RegExp(term.replace(/[^\w\s]/g, "\\$&"), "i"));
  const scored = passages.flatMap(({ place, text: given }) => {
    const text = oneLine(given);
    const hits = patterns.map((pattern) => pattern.exec(text)).filter((hit) => hit !== null);
    const [first] = hits;
    if (!first) return [];
    return {
      place,
      text: quote(text, first.index, first.index + first[0].length),
      score: hits.length,
    };
  });
  const best = Math.max(...scored.map(({ score }) => score));
  return scored.filter(({ score }) => score === best).map(({ place, text }) => ({ place, text }));
}
