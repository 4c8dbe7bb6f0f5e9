import type { Mask, Slots } from "../mask/types.ts";
import type { StateSlot } from "../policy/conversation.ts";
import type { ReadCache } from "../upstreams/cache-option.ts";
import { boundedCache } from "../util/bounded-cache.ts";
import { invalid } from "../util/errors.ts";
import { redact } from "../util/redact.ts";
import { cacheKey } from "./cache-key.ts";
import { flatten, restore } from "./flatten.ts";
import { markedWrite, writeStamp } from "./write-stamp.ts";

const MAX_MS = 3_600_000;
// In characters, for one isolate and for one answer.
const CAPACITY = 8_000_000;
const MAX_ANSWER = 2_000_000;
// What an entry takes beside its answer.
const ENTRY_SIZE = 500;

/** For the `cache` of a read: its answer is used again for `ms` milliseconds. */
export function cacheFor(ms: number): ReadCache {
  if (!(ms > 0 && ms <= MAX_MS))
    invalid("cacheFor", `give it a positive number of milliseconds, up to ${MAX_MS}.`);
  return { ms, slot };
}

function slot(masks: readonly Mask[], state: StateSlot | undefined): Slots["invoke"] {
  const operations = masks.flatMap((mask) => mask.operations);
  const writer = operations.find(({ effect }) => effect === "write");
  if (writer && !state) {
    const { name } = operations.find(({ cache }) => cache)!;
    invalid(
      "serve",
      `${name} has \`cache\` and ${writer.name} writes, and other isolates would not learn of a write. Pass \`state: conversations()\`, from "toolmask/state".`,
    );
  }
  // As text, so that its size is known and each reader gets a copy.
  const answers = boundedCache<string>(CAPACITY, (text) => text.length + ENTRY_SIZE);

  return async (operation, input, call) => {
    const invoke = (): Promise<unknown> => operation.invoke(input as never, call);
    if (operation.effect === "write") return markedWrite(operation, call, invoke);
    // A comparison with the raw bodies needs those bodies.
    if (!operation.cache || call.raw) return invoke();
    const stamp = writer ? await writeStamp(call) : "";
    const key = stamp !== undefined && (await cacheKey(operation, input, call, stamp));
    if (!key) return invoke();

    const kept = answers.get(key);
    if (kept !== undefined) {
      call.cached = (call.cached ?? 0) + 1;
      return restore(kept);
    }
    const until = Date.now() + operation.cache.ms;
    // Redacted now, since a later call may not know a secret that this one has learnt.
    const answer = redact(await invoke(), call.secrets);
    const text = flatten(answer, MAX_ANSWER);
    if (text !== undefined) answers.set(key, text, until);
    return answer;
  };
}
