export type Range = [start: number, end: number];

interface Escape {
  pattern: RegExp;
  decode(escape: string): string;
}

const CONTROLS: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };
const ENTITIES: Record<string, string> = { amp: "&", apos: "'", gt: ">", lt: "<", quot: '"' };

/** Those of JSON and string literals, of URLs, and of HTML. */
const ESCAPES: readonly Escape[] = [
  {
    pattern: /\\(u[\da-f]{4}|.)/gi,
    decode: (escape) =>
      escape.length > 2
        ? String.fromCharCode(parseInt(escape.slice(2), 16))
        : (CONTROLS[escape[1]!] ?? escape[1]!),
  },
  {
    pattern:
      /%[0-7][\da-f]|%[cd][\da-f]%[89ab][\da-f]|%e[\da-f](%[89ab][\da-f]){2}|%f[0-4](%[89ab][\da-f]){3}/gi,
    decode: percentDecoded,
  },
  {
    pattern: /&(amp|apos|gt|lt|quot|#\d{1,6}|#x[\da-fA-F]{1,5});/g,
    decode: (escape) =>
      ENTITIES[escape.slice(1, -1)] ?? String.fromCodePoint(Number(`0${escape.slice(2, -1)}`)),
  },
];

export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/**
 * Where `values` stand in `text`, under up to `layers` of escaping. Servers differ in what they
 * escape, so it decodes the text and does not guess at the encoded forms.
 */
export function findAll(text: string, values: readonly string[], layers: number): Range[] {
  const found: Range[] = [];
  for (const value of values) {
    for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length))
      found.push([at, at + value.length]);
  }
  for (const escape of layers > 0 ? ESCAPES : []) {
    const decoded = text.replace(escape.pattern, (one) => escape.decode(one));
    if (decoded.length === text.length) continue;
    for (const range of undecoded(findAll(decoded, values, layers - 1), text, escape))
      found.push(range);
  }
  return merged(found);
}

/** Moves sorted ranges of the decoded text to their places in `text`. */
function undecoded(ranges: Range[], text: string, escape: Escape): Range[] {
  const matches = text.matchAll(escape.pattern);
  let next = matches.next().value;
  let shift = 0;
  const place = (index: number): number => {
    for (; next && next.index - shift < index; next = matches.next().value)
      shift += next[0].length - escape.decode(next[0]).length;
    return index + shift;
  };
  return ranges.map(([start, end]) => [place(start), place(end)]);
}

function merged(ranges: Range[]): Range[] {
  const result: Range[] = [];
  for (const range of ranges.sort((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && range[0] < last[1]) last[1] = Math.max(last[1], range[1]);
    else result.push(range);
  }
  return result;
}
