/** Renders a list as a Markdown table, which names each field once and keeps a row to a line. */
export function table<Row extends object>(
  rows: readonly Row[],
  columns?: readonly (keyof Row & string)[],
): string {
  const names = columns ?? [...new Set(rows.flatMap((row) => Object.keys(row)))];
  return grid(
    names,
    rows.map((row) => names.map((name) => row[name as keyof Row])),
  );
}

/** The same for rows that are lists of cells. */
export function grid(names: readonly string[], rows: readonly unknown[][]): string {
  if (rows.length === 0) return "(no rows)";
  const line = (cells: readonly unknown[]): string => `|${cells.map(cell).join("|")}|`;
  return [line(names), line(names.map(() => "-")), ...rows.map(line)].join("\n");
}

function cell(value: unknown): string {
  if (value === undefined || value === null) return "";
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return text.replace(/[\\|]/g, "\\$&").replace(/\r\n|[\n\r\u2028\u2029]/g, "\\n");
}
