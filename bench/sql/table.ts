export const ROWS = 1_000_000;
export const PAGE = 50;

export interface Env {
  DB: {
    exec(text: string): Promise<unknown>;
    prepare(text: string): { bind(...values: unknown[]): { raw(): Promise<unknown[][]> } };
  };
}

export const COLUMNS = {
  id: "integer",
  name: "text",
  status: "text",
  total_cents: "integer",
  created_at: "timestamp",
} as const;

export const FILL = [
  "CREATE TABLE events (tenant_id TEXT, id INTEGER, name TEXT, status TEXT, total_cents INTEGER, created_at TEXT, PRIMARY KEY (tenant_id, id))",
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${ROWS}) INSERT INTO events SELECT 'acme', i, 'Event ' || i, iif(i % 2, 'open', 'paid'), i * 7 % 10000, strftime('%Y-%m-%dT%H:%M:%SZ', 1700000000 + i, 'unixepoch') FROM n`,
];
