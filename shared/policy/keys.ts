import * as v from "valibot";
import type { Caller } from "../mask/types.ts";
import { check, problemText } from "../schema/shape.ts";
import { sha256 } from "../util/sha256.ts";

export const HOST_SCOPE = "toolmask:host";
/** Starts the id of every caller that came with a token. */
export const TOKEN_CALLER = "oauth:";
/** The caller of the key that only the local runtime accepts. */
export const LOCAL_CALLER = "toolmask-local";
export const KEYS_VARIABLE = "TOOLMASK_API_KEYS";

const Keys = v.array(
  v.object({
    caller: v.pipe(
      v.string(),
      v.nonEmpty("must not be empty"),
      v.check((name) => !name.startsWith(TOKEN_CALLER), `must not start with ${TOKEN_CALLER}`),
    ),
    sha256: v.pipe(v.string(), v.regex(/^[\da-f]{64}$/i, "must be 64 hex digits"), v.toLowerCase()),
    scopes: v.optional(v.array(v.string()), []),
    claims: v.optional(v.record(v.string(), v.unknown()), {}),
  }),
);

export type ApiKey = v.InferOutput<typeof Keys>[number];

/** Reads the variable, which wrangler hands over as text or as parsed JSON. */
export function parseKeys(variable: unknown): ApiKey[] {
  let data = variable ?? [];
  try {
    if (typeof data === "string") data = JSON.parse(data.trim() || "[]");
  } catch {
    throw new Error(`${KEYS_VARIABLE} is not valid JSON.`);
  }
  const { value, problems } = check(Keys, data);
  if (problems)
    throw new Error(`${KEYS_VARIABLE} is not valid: ${problems.map(problemText).join("; ")}`);
  if (new Set(value.map((key) => key.sha256)).size < value.length) {
    throw new Error(`${KEYS_VARIABLE} lists the same sha256 twice.`);
  }
  return value;
}

export interface KeyRing {
  readonly size: number;
  /** The caller of a key that `find` has seen before. */
  known(key: string): Caller | undefined;
  find(key: string): Promise<Caller | undefined>;
}

export function keyRing(variable: unknown): KeyRing {
  const byHash = new Map<string, Caller>();
  for (const { caller, sha256, scopes, claims } of parseKeys(variable)) {
    byHash.set(sha256, { id: caller, scopes, claims, host: scopes.includes(HOST_SCOPE) });
  }
  // Saves a digest a call. Only good keys enter, so it cannot outgrow the ring.
  const verified = new Map<string, Caller>();
  const verify = async (key: string): Promise<Caller | undefined> => {
    const caller = byHash.get(await sha256(key));
    if (caller) verified.set(key, caller);
    return caller;
  };
  return { size: byHash.size, known: (key) => verified.get(key), find: verify };
}
