import { systemValues } from "../mask/operation.ts";
import type { Call, Operation } from "../mask/types.ts";
import { ownerOf } from "../state/owner.ts";
import type { Credential } from "../upstreams/connection.ts";
import { inTime } from "../util/deadline.ts";
import { sha256 } from "../util/sha256.ts";
import { flatten } from "./flatten.ts";

const MAX_KEY = 100_000;

const numbers = /* @__PURE__ */ new WeakMap<object, number>();
let count = 0;

/** Names cannot tell operations apart: two with one path may keep different fields. */
function numberOf(thing: object): number {
  if (!numbers.has(thing)) numbers.set(thing, count++);
  return numbers.get(thing)!;
}

/** A digest of all that an answer may depend on, or `undefined` for an input that is not data. */
export async function cacheKey(
  operation: Operation,
  input: unknown,
  call: Call,
  stamp: string,
): Promise<string | undefined> {
  const { name, timeoutMs = 10_000 } = operation;
  const auth = operation.route?.auth as Credential | undefined;
  const settings = operation.needs.map((need) => {
    const value = call.env[need.name];
    return need.kind === "binding" && value === Object(value) ? numberOf(value as object) : value;
  });
  const parts = [
    numberOf(operation),
    input,
    systemValues(operation.system, call),
    settings,
    // The headers themselves, so that a credential which is withdrawn opens nothing.
    auth && (await inTime(name, timeoutMs, call, async () => auth.headers(call))),
    auth?.asCaller && call.caller.id,
    // Each chat has an upstream session of its own.
    operation.stateful && ownerOf(call),
    stamp,
  ];
  const text = flatten(parts, MAX_KEY);
  return text && sha256(text);
}
