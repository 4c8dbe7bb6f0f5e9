const MAX_PLACES = 20;
const MAX_SHOWN_LINE = 1000;
const MAX_SHOWN_LINES = 40;

export const withLf = (text: string): string => text.replaceAll("\r\n", "\n");

/** Where `part` starts, overlaps included, up to 20 times. */
export function places(text: string, part: string): number[] {
  const found: number[] = [];
  for (
    let at = text.indexOf(part);
    at >= 0 && found.length < MAX_PLACES;
    at = text.indexOf(part, at + 1)
  )
    found.push(at);
  return found;
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** The lines where `part` starts if spaces and tabs are ignored. */
export function looseLines(text: string, part: string): number[] {
  const [whole, wanted] = [text, part.trim()].map((one) => one.replace(/[ \t]+/g, "")) as [
    string,
    string,
  ];
  return wanted ? places(whole, wanted).map((at) => lineAt(whole, at)) : [];
}

/** Replaces a range of `withLf(raw)` in `raw`. The new lines end like the line they start on. */
export function splice(raw: string, start: number, end: number, replacement: string): string {
  const inRaw = (offset: number): number => {
    let at = offset;
    for (let cr = raw.indexOf("\r\n"); cr >= 0 && cr < at; cr = raw.indexOf("\r\n", cr + 2)) at++;
    return at;
  };
  const from = inRaw(start);
  const next = raw.indexOf("\n", from);
  const crlf = raw[(next < 0 ? raw.lastIndexOf("\n") : next) - 1] === "\r";
  const lines = withLf(replacement);
  return (
    raw.slice(0, from) + (crlf ? lines.replaceAll("\n", "\r\n") : lines) + raw.slice(inRaw(end))
  );
}

export function numbered(line: string, index: number): string {
  const cut = line.length > MAX_SHOWN_LINE;
  return `${index + 1}|${cut ? `${line.slice(0, MAX_SHOWN_LINE).toWellFormed()}…` : line}`;
}

/** Numbered lines, from one index up to another. */
export function excerpt(lines: readonly string[], from: number, to: number): string {
  const first = Math.max(from, 0);
  return lines
    .slice(first, to)
    .map((line, index) => numbered(line, first + index))
    .join("\n");
}

/** The stretch of `text` that has the most words in common with `part`, or "". */
export function closest(text: string, part: string): string {
  const words = (line: string): string[] => line.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
  const wanted = new Set(words(part));
  const lines = text.split("\n");
  const height = Math.min(part.trim().split("\n").length, MAX_SHOWN_LINES);
  const scores = lines.map((line) => new Set(words(line).filter((word) => wanted.has(word))).size);
  let [sum, best, last] = [0, 0, 0];
  for (const [index, score] of scores.entries()) {
    sum += score - (scores[index - height] ?? 0);
    if (sum > best) [best, last] = [sum, index];
  }
  return best > 0 ? excerpt(lines, last - height - 1, last + 3) : "";
}
