import { isRecord } from "../../schema/json-schema.ts";
import type { Cells, Field, Row } from "./cells.ts";
import { newKeys } from "./new-keys.ts";
import { scan } from "./scan.ts";
import type { Place, ScanEnd, Source } from "./scan.ts";

/** What one call needs to read its rows. */
export interface Reading {
  source: Source;
  cells: Cells;
  matches: (row: Row) => boolean;
  /** There are filters, so the source's own total says nothing of the matches. */
  filtered: boolean;
  key?: Field;
  note: (prompt: string) => void;
}

export interface Matches extends ScanEnd {
  count: number;
  /** Every row from the start was seen. */
  complete: boolean;
}

/**
 * Hands each matching row to `take` once, from row `skip` of the page at `start`. It reads whole pages
 * until `wanted` rows have matched.
 */
export async function eachMatch(
  { source, cells, matches, key, note }: Reading,
  take: (row: Row, place: Place, index: number) => void,
  {
    start = { before: 0 },
    skip = 0,
    wanted = Infinity,
  }: { start?: Place; skip?: number; wanted?: number } = {},
): Promise<Matches> {
  const isNew = newKeys();
  let [count, seen, odd] = [0, start.before, 0];
  const end = await scan(source, start, (rows, place) => {
    rows.forEach((row, index) => {
      if (!isRecord(row)) return void (seen++, (odd += 1));
      // A row that is added while the pages are read pushes another onto the next page as well.
      const id = key ? cells.read(key, row) : null;
      if (id !== null && !isNew(id as string)) return;
      seen++;
      if ((place === start && index < skip) || !matches(row)) return;
      count++;
      take(row, place, index);
    });
    return wanted - count;
  });
  if (odd > 0) note(`${odd} of the rows read were not records, and are left out.`);
  if (!end.rest && seen < (end.total ?? 0))
    return {
      ...end,
      count,
      complete: false,
      stopped: `the source has ${end.total} rows but sent ${seen}`,
    };
  return { ...end, count, complete: !end.rest && !end.stopped };
}
