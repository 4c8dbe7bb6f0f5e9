/** Renders a list as a Markdown table, which names each field once and keeps a row to a line. */
export function table<Row extends object>(
  rows: readonly Row[],
  columns?: readonly (keyof Row & string)[],
): string {
  if (rows.length === 0) return "(no rows)";
  const names = columns ?? [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const line = (cells: readonly unknown[]): string => `|${cells.map(cell).join("|")}|`;
  const body = rows.map((row) => line(names.map((name) => row[name as keyof Row])));
  return [line(names), line(names.map(() => "-")), ...body].join("\n");
}

function cell(value: unknown): string {
  if (value === undefined || value === null) return "";
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return text.replace(/[\\|]/g, "\\$&").replace(/\r\n|[\n\r\u2028\u2029]/g, "\\n");
}
