import Papa from "papaparse";
import { Unreadable } from "./document.ts";
import { keptCounter, tooMuch, typedText } from "./wanted.ts";
import type { Wanted } from "./wanted.ts";

export const DELIMITERS = [",", ";", "\t", "|"];
// The parser holds a whole row, so text is given to it in pieces and a row's length is limited.
const CHUNK = 128 * 1024;
const MAX_ROW = 512 * 1024;
// Reports often have a title or comments above the header.
const MAX_PREAMBLE = 100;

type Column = [name: string, at: number, wanted: Wanted | undefined];

interface Header {
  delimiter: string;
  /** The number of rows above it. */
  index: number;
  cells: string[];
}

const folded = (name: string): string => name.trim().toLowerCase();
const newlineOf = (text: string): "\r" | "\n" => (/^[^\r\n]*\r+[^\r\n]/.test(text) ? "\r" : "\n");

/** The rows at the start of the text, among which its header is. */
export function firstRows(text: string, delimiter: string): string[][] {
  const options = { delimiter, newline: newlineOf(text), preview: MAX_PREAMBLE, fastMode: false };
  return Papa.parse<string[]>(text.slice(0, CHUNK), options).data;
}

/** The header is the first row that has the most of the wanted columns. */
function findHeader(text: string, { fields }: Wanted, delimiters: string[]): Header {
  const names = [...fields.keys()].map(folded);
  let best = { found: 0, delimiter: "", index: 0, cells: [""] };
  for (const delimiter of delimiters) {
    firstRows(text, delimiter).forEach((cells, index) => {
      const present = new Set(cells.map(folded));
      const found = names.filter((name) => present.has(name)).length;
      if (found > best.found) best = { found, delimiter, index, cells };
    });
  }
  if (best.found === 0) throw new Unreadable("none of the columns that `response` names");
  return best;
}

function columnsOf(header: string[], { fields, loose }: Wanted): Column[] {
  const names = header.map((name) => name.trim());
  const named = [...fields].flatMap(([name, wanted]): Column[] => {
    const same = names.includes(name) ? String : folded;
    const places = names.flatMap((other, at) => (same(other) === same(name) ? at : []));
    if (places.length > 1) throw new Unreadable(`two columns named ${name}`);
    if (places.length === 0 && !wanted.types.has("undefined"))
      throw new Unreadable(`no column ${name}`);
    return places.map((at) => [name, at, wanted]);
  });
  if (!loose) return named;
  const others = names.map((name, at): Column => [name, at, undefined]);
  return [...named, ...others.filter(([name, at]) => name && !named.some((one) => one[1] === at))];
}

/** The rows of CSV text, with only the columns that are wanted. */
export function readCsv(text: string, row: Wanted, delimiter?: string): object[] {
  if (!/\S/.test(text)) return [];
  const header = findHeader(text, row, delimiter ? [delimiter] : DELIMITERS);
  const columns = columnsOf(header.cells, row);
  // Some writers end each line with a delimiter.
  const width = header.cells.findLastIndex((name) => name.trim()) + 1;
  const isSpaced = width > 1 && header.cells.slice(1, width).every((name) => name[0] === " ");
  const keep = keptCounter("CSV");
  const rows: object[] = [];
  let [number, given] = [0, 0];

  const add = (cells: string[]): void => {
    if (++number <= header.index + 1) return;
    const filled = cells.findLastIndex((cell) => /\S/.test(cell)) + 1;
    if (filled === 0) return keep(1, 0);
    if (cells.length < width || filled > header.cells.length) {
      if (cells[0]!.startsWith("#")) return keep(1, 0);
      throw new Unreadable(`${cells.length} cells in row ${number}, under a header of ${width}`);
    }
    // Lines may end in CRLF and in LF within one text.
    cells.push(cells.pop()!.replace(/\r$/, ""));
    keep(1, columns.length);
    const record: Record<string, unknown> = {};
    for (const [name, at, wanted] of columns) {
      const cell = isSpaced ? cells[at]!.trim() : cells[at]!;
      const value = wanted ? typedText(cell, wanted) : cell;
      if (value !== undefined) record[name] = value;
    }
    rows.push(record);
  };

  const chunk = ({ data, errors, meta }: Papa.ParseResult<string[]>): void => {
    // An error past the last row is in one that the next piece completes.
    const broken = errors.find(({ row: at = 0 }) => at < data.length);
    if (broken) throw new Unreadable(`a stray or missing quote in row ${number + broken.row! + 1}`);
    data.forEach(add);
    given = Math.min(given + CHUNK, text.length);
    if (given - meta.cursor > MAX_ROW) throw tooMuch("CSV", `${MAX_ROW} characters in one row`);
  };
  const options = { newline: newlineOf(text), fastMode: false, chunkSize: CHUNK, chunk };
  Papa.parse(text, { ...options, delimiter: header.delimiter } as Papa.ParseConfig);
  return rows;
}
