/** Lines from one index up to another. */
export interface Part {
  from: number;
  to: number;
}

/** Runs of lines of at most `size` characters, each repeating up to `overlap` of the one before. */
export function split(lines: readonly string[], size: number, overlap = 0): Part[] {
  const parts: Part[] = [];
  for (let from = 0; from < lines.length;) {
    let to = from + 1;
    let used = lines[from]!.length;
    while (to < lines.length && (used += lines[to]!.length + 1) <= size) to++;
    parts.push({ from, to });
    if (to === lines.length) break;
    let next = to;
    let repeated = 0;
    while (next > from + 1 && (repeated += lines[next - 1]!.length + 1) <= overlap) next--;
    from = next;
  }
  return parts;
}

export interface Failure {
  title: string;
  first_line: number;
  last_line: number;
}

/** In order, with overlapping ones joined, since two parts may each see some of a failure. */
export function joined(failures: readonly Failure[]): Failure[] {
  const result: Failure[] = [];
  for (const failure of failures.toSorted((a, b) => a.first_line - b.first_line)) {
    const last = result.at(-1);
    if (!last || failure.first_line > last.last_line) result.push({ ...failure });
    else last.last_line = Math.max(last.last_line, failure.last_line);
  }
  return result;
}

// A colour code ends in a digit and "m".
const ALARM =
  /(?:\b|\dm)(?:ERROR|FATAL|FAIL|FAILED|Traceback)\b|(?:[Ee]rror|Exception|panic|fatal):|^\s*not ok /;

/** The numbers of lines that look like failures and are in none, so that a miss is not silent. */
export function overlooked(lines: readonly string[], failures: readonly Failure[]): number[] {
  const covered = new Uint8Array(lines.length);
  for (const { first_line, last_line } of failures) covered.fill(1, first_line - 1, last_line);
  return lines.flatMap((line, index) => (!covered[index] && ALARM.test(line) ? index + 1 : []));
}
