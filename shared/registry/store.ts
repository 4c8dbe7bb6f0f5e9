import type { D1Database } from "@cloudflare/workers-types";
import { isRecord } from "../schema/json-schema.ts";
import { parseJson } from "../util/json.ts";
import { basesOf, idOf } from "./records.ts";
import type { Definitions, Past, Revision, Version } from "./records.ts";

const JSON_COLUMNS = ["definition", "contract", "pack", "toolset", "definitions"];
const LIVE =
  "SELECT max(number) FROM revisions AS r WHERE r.agent = revisions.agent AND r.live_at IS NOT NULL";
const OPEN = "live_at IS NULL AND rejected_by IS NULL";
/** The proposals that build on the live revision, or on another such proposal. */
const PENDING = `WITH RECURSIVE pending (name, own) AS (
  SELECT agent, number FROM revisions WHERE ${OPEN} AND parent < number AND parent = coalesce((${LIVE}), 0)
  UNION SELECT agent, number FROM pending JOIN revisions ON agent = name AND parent = own WHERE ${OPEN} AND parent < number
) SELECT name, own FROM pending`;
export const CURRENT = `SELECT * FROM revisions WHERE number = (${LIVE})
  OR (agent, number) IN (${PENDING}) ORDER BY agent, number`;
// D1 takes a value of up to 2 MB.
const ROWS_AT_ONCE = 25;

export type Proposal = Omit<
  Revision,
  "number" | "created_at" | "approver" | "live_at" | "rejected_by" | "rejected_at" | "reason"
>;

const now = (): string => new Date().toISOString();

/** The registry's tables. Each change is one statement, so concurrent ones cannot interleave. */
export class Store {
  readonly #db: D1Database;

  constructor(db: D1Database) {
    this.#db = db;
  }

  async #rows<Row>(sql: string, ...values: unknown[]): Promise<Row[]> {
    const { results } = await this.#db
      .prepare(sql)
      .bind(...values)
      .all();
    for (const row of results) {
      for (const column of JSON_COLUMNS)
        if (typeof row[column] === "string") row[column] = JSON.parse(row[column]);
      // The column holds a bare name, or the record that `reject` writes.
      const rejection = typeof row.rejected_by === "string" && parseJson(row.rejected_by);
      if (isRecord(rejection) && rejection.format === 1)
        Object.assign(row, {
          rejected_by: rejection.by,
          rejected_at: rejection.at,
          reason: rejection.reason,
        });
    }
    return results as Row[];
  }

  versions(refs?: readonly string[]): Promise<Version[]> {
    if (!refs) return this.#rows("SELECT * FROM versions ORDER BY ref");
    return this.#rows(
      "SELECT * FROM versions WHERE ref IN (SELECT value FROM json_each(?))",
      JSON.stringify(refs),
    );
  }

  async refs(): Promise<string[]> {
    return (await this.#rows<{ ref: string }>("SELECT ref FROM versions")).map(({ ref }) => ref);
  }

  /** These versions and all that they are built on. An unknown one is left out. */
  async definitions(refs: readonly string[]): Promise<Definitions> {
    const found: Definitions = {};
    for (let wanted = refs; wanted.length > 0;) {
      const versions = await this.versions(wanted);
      for (const { ref, definition } of versions) found[ref] = definition;
      wanted = versions
        .flatMap(({ definition }) => basesOf(definition))
        .filter((ref) => !found[ref]);
    }
    return found;
  }

  /** A version that exists stays as it is. */
  async addVersions(versions: Omit<Version, "created_at">[]): Promise<void> {
    const insert = this.#db.prepare(
      `INSERT OR IGNORE INTO versions SELECT value ->> 'ref', value -> 'definition', value -> 'contract', value ->> 'pack', value ->> 'author', ?2 FROM json_each(?1)`,
    );
    const batches = [];
    for (let at = 0; at < versions.length; at += ROWS_AT_ONCE) {
      batches.push(insert.bind(JSON.stringify(versions.slice(at, at + ROWS_AT_ONCE)), now()));
    }
    if (batches.length > 0) await this.#db.batch(batches);
  }

  /** Adds a version, unless its name no longer has just the `seen` versions that it was made from. */
  async addNextVersion(
    { ref, definition, contract, pack, author }: Omit<Version, "created_at">,
    seen: number,
  ): Promise<Version | undefined> {
    const sql = `INSERT OR IGNORE INTO versions SELECT ?, ?, ?, ?, ?, ?
      WHERE (SELECT count(*) FROM versions WHERE ref GLOB ?) = ? RETURNING *`;
    const json = [definition, contract, pack].map((one) => (one ? JSON.stringify(one) : null));
    return (await this.#rows<Version>(sql, ref, ...json, author, now(), `${idOf(ref)}@*`, seen))[0];
  }

  /** Gives a version that has no pack this one. */
  async addPack(ref: string, pack: unknown): Promise<void> {
    await this.#rows(
      "UPDATE versions SET pack = ? WHERE ref = ? AND pack IS NULL",
      JSON.stringify(pack),
      ref,
    );
  }

  async live(agent: string): Promise<Revision | undefined> {
    const sql =
      "SELECT * FROM revisions WHERE agent = ? AND live_at IS NOT NULL ORDER BY number DESC LIMIT 1";
    return (await this.#rows<Revision>(sql, agent))[0];
  }

  /** Every agent's live revision, and the proposals that wait on top of it. */
  current(): Promise<Revision[]> {
    return this.#rows(CURRENT);
  }

  /** The newest revision of each agent that has never been live. */
  neverLive(): Promise<Revision[]> {
    return this.#rows(`SELECT * FROM revisions WHERE (agent, number) IN
      (SELECT agent, max(number) FROM revisions GROUP BY agent HAVING count(live_at) = 0)`);
  }

  history(agent?: string): Promise<Past[]> {
    const columns =
      "agent, number, parent, toolset, digest, author, note, created_at, approver, live_at, rejected_by";
    if (!agent) return this.#rows(`SELECT ${columns} FROM revisions ORDER BY agent, number`);
    return this.#rows(
      `SELECT ${columns} FROM revisions WHERE agent = ? ORDER BY number DESC`,
      agent,
    );
  }

  async revision(agent: string, number: number): Promise<Revision | undefined> {
    return (
      await this.#rows<Revision>(
        "SELECT * FROM revisions WHERE agent = ? AND number = ?",
        agent,
        number,
      )
    )[0];
  }

  /** With `newest`, it stores nothing if the agent has gained a later revision. */
  async propose(
    { agent, parent, toolset, definitions, digest, author, note }: Proposal,
    newest?: number,
  ): Promise<Revision | undefined> {
    const [revision] = await this.#rows<Revision>(
      `INSERT INTO revisions (agent, number, parent, toolset, definitions, digest, author, note, created_at)
       SELECT ?1, last + 1, ?2, ?3, ?4, ?5, ?6, ?7, ?8
       FROM (SELECT coalesce(max(number), 0) AS last FROM revisions WHERE agent = ?1)
       WHERE last = coalesce(?9, last) RETURNING *`,
      agent,
      parent,
      JSON.stringify(toolset),
      JSON.stringify(definitions),
      digest,
      author,
      note,
      now(),
      newest ?? null,
    );
    return revision;
  }

  /** Makes a proposal live, unless another change got there first. */
  async promote(
    { agent, number }: Revision,
    approver: string | null,
  ): Promise<Revision | undefined> {
    const sql = `UPDATE revisions SET live_at = ?, approver = ? WHERE agent = ? AND number = ?
      AND (agent, number) IN (${PENDING}) RETURNING *`;
    return (await this.#rows<Revision>(sql, now(), approver, agent, number))[0];
  }

  /** When and why share the column of who, so that a gateway needs no migration before it runs. */
  async reject(
    { agent, number }: Revision,
    by: string,
    reason: string,
  ): Promise<Revision | undefined> {
    const sql = `UPDATE revisions SET rejected_by = ? WHERE agent = ? AND number = ? AND ${OPEN} RETURNING *`;
    const rejection = JSON.stringify({ format: 1, by, at: now(), reason });
    return (await this.#rows<Revision>(sql, rejection, agent, number))[0];
  }
}
