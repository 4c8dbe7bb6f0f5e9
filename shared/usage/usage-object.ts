import type { DurableObjectState } from "@cloudflare/workers-types";
import { boundedCache } from "../util/bounded-cache.ts";
import { add, addAll, bounded, DAY_MS, HOUR_MS, RETENTION_DAYS } from "./counts.ts";
import type { Batch, Counts, Row, Stored } from "./counts.ts";
import type { Failure } from "./types.ts";

const FORMAT = 1;
const FAILURES_A_TOOL = 10;
const MAX_FAILURES = 500;
const PLOTTED = ["calls", "errors", "cut", "ms", "raw", "sent"];

export interface Question {
  format: typeof FORMAT;
  batches: Batch[];
  read?: { since: number; stepMs: number };
}

const TABLES = `
  CREATE TABLE IF NOT EXISTS counts (
    hour INTEGER, agent TEXT, tool TEXT, version TEXT, counts TEXT,
    PRIMARY KEY (hour, agent, tool, version)
  ) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS failures (
    agent TEXT, tool TEXT, id TEXT, at INTEGER, failure TEXT,
    PRIMARY KEY (agent, tool, id)
  ) WITHOUT ROWID;`;

/** A Worker's usage, by the hour. Export it from the Worker, and bind it as USAGE. */
export class UsageObject {
  readonly #storage: DurableObjectState["storage"];
  readonly #taken = boundedCache<true>();

  constructor({ storage }: DurableObjectState) {
    this.#storage = storage;
  }

  async fetch(request: Request): Promise<Response> {
    const { format, batches, read } = (await request.json()) as Question;
    const { kv, sql } = this.#storage;
    const stored = kv.get<number>("format");
    if (format !== FORMAT || (stored ?? FORMAT) !== FORMAT)
      return new Response("Another release of toolmask wrote the usage store.", { status: 409 });
    if (stored === undefined) {
      sql.exec(TABLES);
      kv.put("format", FORMAT);
    }
    for (const batch of batches) this.#take(batch);
    if (batches.length > 0 && (await this.#storage.getAlarm()) === null)
      await this.#storage.setAlarm(Date.now() + DAY_MS);
    return Response.json(read ? this.#read(read.since, read.stepMs) : null);
  }

  /** Deletes what is past its retention, each day until nothing is left. */
  async alarm(): Promise<void> {
    const { sql } = this.#storage;
    const oldest = Date.now() - RETENTION_DAYS * DAY_MS;
    sql.exec("DELETE FROM counts WHERE hour < ?", oldest);
    sql.exec("DELETE FROM failures WHERE at < ?", oldest + HOUR_MS);
    if (sql.exec("SELECT 1 FROM counts LIMIT 1").toArray().length > 0)
      await this.#storage.setAlarm(Date.now() + DAY_MS);
  }

  #take({ id, at, rows, failures }: Batch): void {
    if (this.#taken.get(id)) return;
    this.#taken.set(id, true);
    const { sql } = this.#storage;
    for (const { agent, tool, version, counts } of rows) {
      const key = [at - (at % HOUR_MS), agent, tool, version];
      const [before] = sql
        .exec<{ counts: string }>(
          "SELECT counts FROM counts WHERE hour = ? AND agent = ? AND tool = ? AND version = ?",
          ...key,
        )
        .toArray();
      const sum = bounded(addAll(before ? (JSON.parse(before.counts) as Counts) : {}, counts));
      sql.exec("REPLACE INTO counts VALUES (?, ?, ?, ?, ?)", ...key, JSON.stringify(sum));
    }
    for (const failure of failures) {
      const { agent, tool } = failure;
      const values = [agent, tool, failure.id, Date.parse(failure.at), JSON.stringify(failure)];
      sql.exec("REPLACE INTO failures VALUES (?, ?, ?, ?, ?)", ...values);
      sql.exec(
        `DELETE FROM failures WHERE agent = ?1 AND tool = ?2 AND id NOT IN (
          SELECT id FROM failures WHERE agent = ?1 AND tool = ?2 ORDER BY at DESC LIMIT ?3)`,
        agent,
        tool,
        FAILURES_A_TOOL,
      );
    }
  }

  #read(since: number, stepMs: number): Stored {
    const { sql } = this.#storage;
    const rows = new Map<string, Stored["rows"][number]>();
    type Hour = Omit<Row, "counts"> & { hour: number; counts: string };
    for (const { hour, counts: text, ...key } of sql.exec<Hour>(
      "SELECT * FROM counts WHERE hour >= ?",
      since,
    )) {
      const name = JSON.stringify(key);
      const row = rows.get(name) ?? { ...key, counts: {}, steps: {} };
      rows.set(name, row);
      const counts = JSON.parse(text) as Counts;
      bounded(addAll(row.counts, counts));
      const step = (row.steps[hour - (hour % stepMs)] ??= {});
      for (const sum of PLOTTED) add(step, sum, counts[sum] ?? 0);
    }
    const failures = sql
      .exec<{ failure: string }>(
        "SELECT failure FROM failures WHERE at >= ? ORDER BY at DESC LIMIT ?",
        since,
        MAX_FAILURES,
      )
      .toArray()
      .map(({ failure }) => JSON.parse(failure) as Failure);
    return { rows: [...rows.values()], failures };
  }
}
