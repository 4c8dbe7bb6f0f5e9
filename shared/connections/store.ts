import type { CallSource } from "../mask/types.ts";
import { STATE_KEY } from "../state/seal.ts";
import type { Stored, Turn } from "../state/sealed-values.ts";
import { MaskError } from "../util/errors.ts";
import { retry } from "../util/retry.ts";
import { sha256 } from "../util/sha256.ts";
import type { Account } from "./account.ts";

const FORMAT = 1;
const TURN_MS = 25_000;
const WRITING = { retries: 4, backoffMs: 200, waitMs: (_: unknown, ms: number): number => ms };

/** One encrypted record of one owner. */
export interface Kept<Value> {
  read(): Promise<Stored<Value> | null>;
  /** With `replaced`, it is false once that revision has gone. */
  write(value: Value, keepMs: number, replaced?: string): Promise<boolean>;
  drop(revision?: string): Promise<boolean>;
  /** Waits for whoever is replacing this revision, or else makes the others wait. */
  takeTurn(revision: string): Promise<Turn>;
  endTurn(): Promise<void>;
}

/** One owner's connection to one account. */
export interface Connection {
  source: CallSource;
  ownerId: string;
  account: Account;
}

export async function recordOf<Value extends object>(
  { source, ownerId, account }: Connection,
  kind: string,
): Promise<Kept<Value>> {
  const ask = source.slots.state!.objects.asker(source, [null, ownerId, "connections"]);
  const key = `${kind}:${await sha256(JSON.stringify([account.name, account.place(source.env)]))}`;
  return {
    async read() {
      const stored = await ask<Stored<Value & { format: number }> | null>("readSealed", [key]);
      if (!stored || stored.value.format <= FORMAT) return stored;
      const detail = `A connection has the format ${stored.value.format}, of a later toolmask.`;
      throw new MaskError("config", { detail });
    },
    async write(value, keepMs, replaced) {
      const stored = { revision: crypto.randomUUID(), value: { ...value, format: FORMAT } };
      const write = (): Promise<string> => ask("writeSealed", [key, stored, keepMs, replaced]);
      // A code or a refresh token is spent by now, so what is not stored is lost.
      const outcome = await retry(write, { ...WRITING, signal: new AbortController().signal });
      if (outcome !== "no_key") return outcome === "written";
      const detail = `Connections need the secret ${STATE_KEY} in the Worker that exports ConversationObject.`;
      throw new MaskError("config", { detail });
    },
    drop: (revision) => ask("dropSealed", [key, revision]),
    takeTurn: (revision) => ask("takeTurn", [key, revision, TURN_MS], TURN_MS),
    endTurn: () => ask("endTurn", [key]),
  };
}
