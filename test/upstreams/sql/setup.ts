import { afterAll, beforeAll, beforeEach, expect, vi } from "vitest";
import { connect, HOST_KEYS } from "../../support/clients.ts";
import { startWorkers } from "../../support/workers.ts";
import type { Workers } from "../../support/workers.ts";

export interface Backend {
  /** Gives a wrangler.toml whose Worker `db` serves the fixture's masks. */
  config: () => string | Promise<string>;
  /** Runs SQL past the masks. */
  query: (text: string, workers: Workers) => Promise<any[]>;
  /** Makes the table `things`, and the shop's if they are not there. */
  schema: string[];
  close?: () => Promise<void>;
}

const THINGS = `INSERT INTO things (tenant_id, id, label, big, price, ratio, flag, day, at, secret) VALUES
  ('acme', 1, 'apple', 9007199254740993, '10.10', 0.1, true, '2026-03-28', '2026-03-28T23:00:00.5Z', 'HIDDEN'),
  ('acme', 2, 'Banana', 9007199254740992, '9.2', 0.2, false, '2026-03-29', '2026-03-28T23:00:00Z', 'HIDDEN'),
  ('acme', 3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'HIDDEN'),
  ('acme', 4, 'ÉCLAIR 100%', -5, '-0.05', 0.3, true, '2026-03-30', '2026-03-29T22:00:00Z', 'HIDDEN'),
  ('acme', 5, 'Apple', 1, '1234567890123456.78', 0.1, true, '2026-03-29', '2026-03-29 23:59:59+02:00', 'HIDDEN'),
  ('acme', 6, NULL, 1, '10.1', NULL, false, NULL, '2026-03-28T22:59:59Z', 'HIDDEN'),
  ('acme', 7, 'a_b apple pie', 2, '0', 1e21, NULL, NULL, NULL, 'HIDDEN'),
  ('globex', 1, 'apple GLOBEX', 777777, '7777.77', 7, true, '2026-03-29', '2026-03-29T12:00:00Z', 'HIDDEN'),
  ('globex', 77, 'GLOBEX', NULL, NULL, NULL, NULL, NULL, NULL, 'HIDDEN')`;

export function useDatabase(backend: Backend) {
  const db = {
    workers: undefined as unknown as Workers,
    client: undefined as unknown as Awaited<ReturnType<typeof connect>>,
    query: (text: string) => backend.query(text, db.workers),
    connect: (headers = {}, version = "2.x") =>
      connect(db.workers.url("db"), version, {
        "x-tenant-id": "acme",
        "x-time-zone": "Europe/Berlin",
        ...headers,
      }),
    async data(tool: string, args?: object) {
      const result = await db.client.call(tool, args);
      expect(result.isError, `${result.text}\n${db.workers.logs.at(-1)}`).toBeFalsy();
      return result.data;
    },
    async error(tool: string, args?: object) {
      const result = await db.client.call(tool, args);
      expect(result.isError, result.text).toBe(true);
      return result.text as string;
    },
    things: () => db.query("SELECT * FROM things ORDER BY tenant_id, id"),
  };
  beforeAll(async () => {
    const vars = { TOOLMASK_API_KEYS: JSON.stringify(HOST_KEYS) };
    // As much memory as a deployed Worker has.
    vi.stubEnv("MINIFLARE_WORKERD_V8_FLAGS", "--max-old-space-size=128");
    db.workers = await startWorkers({ config: await backend.config(), vars });
    for (const statement of backend.schema) await db.query(statement);
    db.client = await db.connect();
  });
  beforeEach(async () => {
    await db.query("DELETE FROM things");
    await db.query(THINGS);
  });
  afterAll(async () => {
    await db.client?.close();
    await db.workers?.close();
    await backend.close?.();
  });
  return db;
}

export type Db = ReturnType<typeof useDatabase>;
