import type { Env } from "../mask/setting.ts";
import type { AuditedRequest, AuditRecord } from "../server/audit-record.ts";
import type { TelemetrySlot } from "../server/config.ts";
import { MaskError } from "../util/errors.ts";
import { batcher } from "./batcher.ts";
import type { Batcher } from "./batcher.ts";
import type { Entry, Step } from "./entry.ts";
import { endpointOf, NEEDS, SIGNALS } from "./settings.ts";
import type { OtelOptions } from "./settings.ts";

const MAX_STEPS = 128;
const MAX_TRACEPARENT = 256;

/** Sends traces, metrics and audit records over OTLP. Off until an endpoint or binding is set. */
export function otel(options: OtelOptions = {}): TelemetrySlot {
  const batchers = new WeakMap<Env, Batcher | undefined>();
  const stepsOf = new WeakMap<AuditedRequest, Step[]>();

  const batcherFor = (env: Env): Batcher | undefined => {
    if (!batchers.has(env)) {
      const on = SIGNALS.some((signal) => endpointOf(signal, env, options));
      // The SDK loads with the first export, so that it adds nothing to a cold start.
      const send = async (entries: Entry[]): Promise<void> =>
        (await import("./export.ts")).exportEntries(entries, env, options);
      batchers.set(env, on ? batcher(send) : undefined);
    }
    return batchers.get(env);
  };

  return {
    needs: options.binding ? [...NEEDS, options.binding] : NEEDS,
    async operation(operation, call, run) {
      const steps = stepsOf.get(call) ?? [];
      if (!batcherFor(call.env) || steps.length >= MAX_STEPS) return run();
      const step: Step = { operation, started: Date.now() };
      steps.push(step);
      stepsOf.set(call, steps);
      try {
        const output = await run();
        step.outcome = "ok";
        return output;
      } catch (error) {
        step.outcome = error instanceof MaskError ? error.kind : "internal";
        if (error instanceof MaskError) step.status = error.facts.status;
        throw error;
      } finally {
        step.ended = Date.now();
      }
    },
    record(record, audited) {
      const add = batcherFor(audited.env);
      const work = add?.(toEntry(record, audited, stepsOf.get(audited) ?? []));
      if (work) audited.waitUntil?.(work);
    },
  };
}

function toEntry(
  whole: AuditRecord,
  { headers, meta, status }: AuditedRequest,
  steps: Step[],
): Entry {
  // These two can quote arguments, URLs and upstream data, so they stay in the Worker's own log.
  const { detail: _detail, arguments: _arguments, ...record } = whole;
  const traceparents = [meta?.traceparent, headers.get("traceparent")].filter(
    (value): value is string => typeof value === "string" && value.length <= MAX_TRACEPARENT,
  );
  return {
    record,
    ended: Date.now(),
    steps: steps.map((step) => ({ ...step })),
    traceparents,
    protocol: /^20\d\d-\d\d-\d\d$/.exec(headers.get("mcp-protocol-version") ?? "")?.[0],
    status,
  };
}
