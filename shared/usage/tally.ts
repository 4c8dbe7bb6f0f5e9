import { resultText } from "../mask/result.ts";
import type { ToolResult } from "../mask/result.ts";
import type { Mask } from "../mask/types.ts";
import { isRecord } from "../schema/json-schema.ts";
import type { AuditRecord } from "../server/audit-record.ts";
import type { ServerConfig } from "../server/config.ts";
import { add, bounded, timeStep } from "./counts.ts";
import type { Batch, Counts, Row } from "./counts.ts";
import { shortHash } from "./short-hash.ts";
import type { Failure } from "./types.ts";

const MAX_FAILURES = 50;
const MAX_KEPT_TEXT = 4000;
// Trimming sorts, so it is done only after this many new names at most.
const TRIM_EVERY = 500;

export const isError = ({ outcome }: AuditRecord): boolean => outcome !== "ok";

/** An isolate's counts since it last sent any. */
export class Tally {
  readonly openedAt = Date.now();
  /** By config, which in a gateway is one agent on one side of its splits. */
  readonly #configs = new Map<ServerConfig, { own: Counts; masks: Map<Mask, Counts> }>();
  readonly #failures = new Map<string, Failure>();
  #named = 0;

  /** The counts of a mask, or of the agent itself. */
  of(config: ServerConfig, mask?: Mask): Counts {
    let entry = this.#configs.get(config);
    if (!entry) this.#configs.set(config, (entry = { own: {}, masks: new Map() }));
    if (!mask) return entry.own;
    let counts = entry.masks.get(mask);
    if (!counts) entry.masks.set(mask, (counts = {}));
    return counts;
  }

  /** Counts a name that a model may have made up. */
  name(counts: Counts, key: string): void {
    add(counts, key);
    if (counts[key] !== 1 || ++this.#named % TRIM_EVERY > 0) return;
    for (const { own, masks } of this.#configs.values()) [own, ...masks.values()].forEach(bounded);
  }

  call(counts: Counts, record: AuditRecord): void {
    const { ms = 0, size = 0, invalid = [], unknownArguments = [] } = record;
    add(counts, "calls");
    add(counts, "ms", ms);
    add(counts, `ms:${timeStep(ms)}`);
    add(counts, "raw", record.rawSize ?? 0);
    add(counts, "sent", size);
    add(counts, "sentSquared", size * size);
    if (record.cutFrom) {
      add(counts, "cut");
      add(counts, "cutFrom", record.cutFrom);
      add(counts, "cutTo", size);
    }
    for (const name of record.fields ?? []) this.name(counts, `field:${name}`);
    if (!isError(record)) return;
    add(counts, "errors");
    add(counts, `error:${record.outcome}`);
    for (const name of record.unknownFields ?? []) this.name(counts, `no_field:${name}`);
    for (const name of unknownArguments) this.name(counts, `argument:${name}`);
    for (const { rule, path } of invalid) this.name(counts, `invalid:${rule} ${path}`);
    const missing = invalid.filter(({ rule }) => rule === "required");
    if (missing.length === 1 && unknownArguments.length === 1)
      this.name(counts, `swap:${unknownArguments[0]} ${missing[0]!.path}`);
  }

  /** The record has arguments only with `auditArguments`. The error may quote them, so it goes with them. */
  failure(
    agent: string,
    { name: tool, version }: Mask,
    record: AuditRecord,
    result: ToolResult,
  ): void {
    const { invalid = [], unknownArguments = [], arguments: args } = record;
    const way = { agent, tool, version, invalid, unknownArguments };
    const id = shortHash(JSON.stringify(way));
    if (this.#failures.size >= MAX_FAILURES && !this.#failures.has(id)) return;
    const values = isRecord(args) &&
      JSON.stringify(args).length <= MAX_KEPT_TEXT && {
        arguments: args,
        error: resultText(result).slice(0, MAX_KEPT_TEXT),
      };
    this.#failures.set(id, { id, at: new Date().toISOString(), ...way, ...values });
  }

  toBatch(): Batch {
    const rows = [...this.#configs].flatMap(([config, { own, masks }]): Row[] => {
      const { agent = "" } = config;
      // A tool is judged unused only by the calls that could have gone to it.
      const calls = [...masks.values()].reduce((sum, counts) => sum + (counts.calls ?? 0), 0);
      for (const { name } of config.masks) add(own, `offered:${name}`, calls);
      return [
        { agent, tool: "", version: "", counts: bounded(own) },
        ...[...masks].map(([{ name: tool, version }, counts]) => ({
          agent,
          tool,
          version,
          counts: bounded(counts),
        })),
      ];
    });
    const failures = [...this.#failures.values()];
    return { id: crypto.randomUUID(), at: this.openedAt, rows, failures };
  }
}
