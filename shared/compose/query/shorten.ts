import type { Rows } from "../../upstreams/sql/driver.ts";
import { roughSize } from "../../util/rough-size.ts";

/** The most characters of JSON in a page, and so in a row. */
export const ROOM = 30_000;
/** Ends a value that is not whole. */
export const CUT = "…[cut]";

// As much as a Worker's secret can hold.
const MAX_SECRET = 5120;

export const isCut = (value: unknown): value is string =>
  typeof value === "string" && value.endsWith(CUT);

const sizeOf = (value: unknown): number => JSON.stringify(value).length + 1;

function start(value: unknown, room: number): string {
  let text = typeof value === "string" ? value : JSON.stringify(value);
  // Escapes make the JSON longer than the text.
  for (let size; text && (size = sizeOf(text + CUT)) > room;)
    text = text.slice(0, Math.floor((text.length * room) / size));
  return text.replace(/[\uD800-\uDBFF]$/, "") + CUT;
}

/** The database cuts before redaction runs, so a secret may have lost its end there. */
function withoutEnd(text: string): string {
  const length = Math.max(text.length - CUT.length - MAX_SECRET, text.length >> 1);
  return text.slice(0, length).replace(/[\uD800-\uDBFF]$/, "") + CUT;
}

/** Small values stay whole, and the large ones split what is left. */
function fit(row: unknown[]): void {
  const bySize = row
    .map((value, at) => ({ at, size: sizeOf(value) }))
    .sort((a, b) => a.size - b.size);
  let room = ROOM;
  bySize.forEach(({ at, size }, done) => {
    const share = Math.floor(room / (row.length - done));
    if (size > share) row[at] = start(row[at], share);
    room -= Math.min(size, share);
  });
}

/** Shortens the values of each row that would not fit a page alone, and says so. */
export function shortened(rows: Rows, columns: string[], note: (prompt: string) => void): Rows {
  // A value that the database has cut is long, too.
  if (rows.every((row) => roughSize(row) < 1000)) return rows;
  const cut = new Set<string>();
  for (const row of rows) {
    for (const [at, value] of row.entries()) if (isCut(value)) row[at] = withoutEnd(value);
    if (roughSize(row) * 6 > ROOM) fit(row);
    for (let at = 0; at < row.length; at++) if (isCut(row[at])) cut.add(columns[at]!);
  }
  if (cut.size > 0)
    note(
      `Values of ${[...cut].join(", ")} are shortened, at ${CUT}. A row shows at most ${ROOM} characters, shared by the columns asked for. Filters and the search see the whole value.`,
    );
  return rows;
}
