import type { Call, Operation } from "../mask/types.ts";
import { CONVERSATION_HEADER } from "../policy/conversation.ts";
import type { RecordStore } from "../policy/conversation.ts";
import { MaskError } from "../util/errors.ts";

// One for each caller, so that it holds in all of that caller's chats.
const CONVERSATION = "toolmask:read-cache";
const SECTION = "writes 1";
const OPEN = "open ";
// An upstream may finish a write after the Worker has given up on it.
const SETTLE_MS = 60_000;
// The reads that one call makes together share one question to the store.
const SHARE_MS = 1000;

const asked = /* @__PURE__ */ new WeakMap<
  Call,
  { at: number; stamp: Promise<string | undefined> }
>();

function storeOf({ env, slots, caller }: Call): RecordStore {
  const headers = new Headers({ [CONVERSATION_HEADER]: CONVERSATION });
  return slots.state!.open({ env, slots, caller, headers });
}

/**
 * Text that changes with each write of the caller, in any isolate. It is `undefined` while a write
 * is under way or the store is down, and nothing may be taken from the cache or put in it then.
 */
export function writeStamp(call: Call): Promise<string | undefined> {
  const at = Date.now();
  if (at - (asked.get(call)?.at ?? 0) > SHARE_MS)
    asked.set(call, { at, stamp: loadStamp(storeOf(call)).catch(() => undefined) });
  return asked.get(call)!.stamp;
}

async function loadStamp(store: RecordStore): Promise<string | undefined> {
  let marks = await store.load(SECTION);
  // A record that has been erased must not look like the one from before the first write.
  if (!marks.since) {
    await store.save(SECTION, [{ name: "since", value: crypto.randomUUID() }]);
    marks = await store.load(SECTION);
  }
  const settled = marks.since && !Object.keys(marks).some((name) => name.startsWith(OPEN));
  return settled ? JSON.stringify([marks.since, marks.last]) : undefined;
}

/** The mark comes first, so that no failure can leave a write that the cache knows nothing of. */
export async function markedWrite(
  { timeoutMs = 0, cleansUp }: Operation,
  call: Call,
  write: () => Promise<unknown>,
): Promise<unknown> {
  const store = storeOf(call);
  const id = crypto.randomUUID();
  await store.save(SECTION, [
    { name: "last", value: id },
    { name: OPEN + id, value: true, keepMs: timeoutMs + SETTLE_MS },
  ]);
  asked.delete(call);
  // A mark that cannot be removed expires.
  const settle = (): Promise<void> => store.save(SECTION, [{ name: OPEN + id }]).catch(() => {});
  try {
    // The client may have left while the mark was being stored.
    if (call.signal?.aborted && !cleansUp) throw new MaskError("cancelled");
    const answer = await write();
    await settle();
    return answer;
  } catch (error) {
    if (error instanceof MaskError && !error.facts.uncertain) await settle();
    throw error;
  } finally {
    asked.delete(call);
  }
}
