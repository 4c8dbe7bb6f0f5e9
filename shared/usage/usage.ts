import type { DurableObjectNamespace } from "@cloudflare/workers-types";
import { binding, readSetting } from "../mask/setting.ts";
import type { CallSource } from "../mask/types.ts";
import type { UsageSlot } from "../server/config.ts";
import { boundedCache } from "../util/bounded-cache.ts";
import { inTime } from "../util/deadline.ts";
import { toMaskError } from "../util/errors.ts";
import { add } from "./counts.ts";
import type { Batch, Stored } from "./counts.ts";
import { observe, safeName } from "./observe.ts";
import { answerUsage } from "./route.ts";
import { isError, Tally } from "./tally.ts";
import type { Question } from "./usage-object.ts";

const DELAY_MS = 2000;
// After this long, the request that was to send the counts is taken for dead.
const OVERDUE_MS = 10_000;
const TIMEOUT_MS = 20_000;
const RETRY_WINDOW_MS = 10 * 60_000;

export interface UsageOptions {
  /** The Durable Object binding. Default: "USAGE". */
  binding?: string;
}

function reportLoss(thrown: unknown): void {
  const { message, facts } = toMaskError(thrown);
  console.error(JSON.stringify({ event: "usage_lost", cause: facts.detail ?? message }));
}

/** Counts how agents fare with each tool, for `toolmask report` and the workbench. */
export function usage(options: UsageOptions = {}): UsageSlot {
  const store = binding<DurableObjectNamespace>(options.binding ?? "USAGE");
  let tally: Tally | undefined;
  let plannedAt = -Infinity;
  /** With the time at which each was sent. */
  const underWay = new Map<Batch, number>();
  /** The conversations whose last call of a tool failed, with the version that it failed in. */
  const failed = boundedCache<Parameters<Tally["of"]>>();

  const ask = (source: CallSource, batches: Batch[], read?: Question["read"]): Promise<Stored> =>
    inTime("The usage store", TIMEOUT_MS, {}, async () => {
      const objects = readSetting(store, source.env);
      const body = JSON.stringify({ format: 1, batches, read } satisfies Question);
      const object = objects.get(objects.idFromName("usage"));
      const response = await object.fetch("https://usage/", { method: "POST", body });
      if (!response.ok) throw new Error(await response.text());
      return response.json<Stored>();
    });

  const send = async (source: CallSource, read?: Question["read"]): Promise<Stored | undefined> => {
    const own = tally ? [tally.toBatch()] : [];
    [tally, plannedAt] = [undefined, -Infinity];
    if (!read && own.length === 0) return undefined;
    // A cancelled request leaves its batch here, and a store that has restarted would count it again.
    for (const [batch, at] of underWay) if (Date.now() - at > OVERDUE_MS) underWay.delete(batch);
    for (const batch of own) underWay.set(batch, Date.now());
    try {
      // A read could overtake a batch that is under way, so it takes that along.
      return await ask(source, read ? [...underWay.keys()] : own, read);
    } finally {
      for (const batch of own) underWay.delete(batch);
    }
  };

  /** The request that opens a tally sends it: requests share data here, and never a pending promise. */
  const open = (source: CallSource): Tally => {
    const now = Date.now();
    if (now - plannedAt > OVERDUE_MS) {
      plannedAt = now;
      const later = new Promise((resolve) => setTimeout(resolve, DELAY_MS));
      const sent = later.then(() => send(source)).catch(reportLoss);
      source.waitUntil?.(sent);
    }
    return (tally ??= new Tally());
  };

  return {
    needs: [store],
    call(config, record, mask, args, call, result) {
      // An editor's trial in the workbench is no use by an agent.
      if (config.registry) return;
      try {
        observe(record, mask, args, call);
        // The approved call follows, and counts in its place.
        if (record.outcome === "asking") return;
        const counting = open(call);
        counting.call(counting.of(config, mask), record);
        const { agent = "" } = config;
        if (record.outcome === "input") counting.failure(agent, mask, record, result);
        const key = `${record.conversation} ${agent} ${mask.name}`;
        const before = failed.get(key);
        if (before) {
          add(counting.of(...before), "retried");
          if (!isError(record)) add(counting.of(...before), "recovered");
          failed.delete(key);
        }
        if (isError(record)) failed.set(key, [config, mask], Date.now() + RETRY_WINDOW_MS);
      } catch (thrown) {
        reportLoss(thrown);
      }
    },
    unknownTool(config, name, source) {
      const safe = safeName(name, config.slots.secrets?.(source.env));
      // One that is hidden from this caller is not missing.
      if (config.byName.has(name)) return safe;
      const counting = open(source);
      counting.name(counting.of(config), `tool:${safe}`);
      return safe;
    },
    read: async (source, period) => (await send(source, period))!,
    answer: answerUsage,
  };
}
