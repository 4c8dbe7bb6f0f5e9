import {
  defaultTextMapGetter,
  ROOT_CONTEXT,
  SeverityNumber,
  SpanKind,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import type { Context, Tracer } from "@opentelemetry/api";
import { W3CTraceContextPropagator } from "@opentelemetry/core";
import {
  JsonLogsSerializer,
  JsonMetricsSerializer,
  JsonTraceSerializer,
} from "@opentelemetry/otlp-transformer";
import type { Resource } from "@opentelemetry/resources";
import { LoggerProvider } from "@opentelemetry/sdk-logs";
import type { ReadableLogRecord } from "@opentelemetry/sdk-logs";
import { AggregationTemporality, MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { TracerProvider } from "@opentelemetry/sdk-trace";
import type { ReadableSpan } from "@opentelemetry/sdk-trace";
import { callAttributes, defined, dimensions, isToolCall, stepAttributes } from "./attributes.ts";
import type { Fields } from "./attributes.ts";
import type { Entry } from "./entry.ts";
import type { OtelOptions, Signal } from "./settings.ts";

const SCOPE = "toolmask";
const SECONDS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300];
const CHARACTERS = [100, 300, 1e3, 3e3, 1e4, 3e4, 1e5, 3e5, 1e6, 3e6];

const propagator = new W3CTraceContextPropagator();
// The SDK's own processors and readers keep timers and promises, which must not outlive a request.
const idle = { forceFlush: async (): Promise<void> => {}, shutdown: async (): Promise<void> => {} };

class BatchReader extends MetricReader {
  protected async onShutdown(): Promise<void> {}
  protected async onForceFlush(): Promise<void> {}
}

/** Plays a batch through the SDK, and gives the OTLP body of each signal that has data. */
export async function encode(
  entries: readonly Entry[],
  resource: Resource,
  options: OtelOptions,
): Promise<Record<Signal, Uint8Array | undefined>> {
  const spans: ReadableSpan[] = [];
  const logs: ReadableLogRecord[] = [];
  const tracer = new TracerProvider({
    resource,
    spanProcessors: [{ ...idle, onStart() {}, onEnd: (span) => void spans.push(span) }],
  }).getTracer(SCOPE);
  const logger = new LoggerProvider({
    resource,
    processors: [{ ...idle, onEmit: (log) => void logs.push(log) }],
  }).getLogger(SCOPE);

  for (const entry of entries) {
    const { event, mask, outcome, ms } = entry.record;
    const parent = parentOf(entry);
    const level = outcome === "ok" || outcome === "asking" ? "INFO" : "WARN";
    logger.emit({
      eventName: `toolmask.${event}`,
      timestamp: new Date(entry.ended),
      severityNumber: SeverityNumber[level],
      severityText: level,
      body: [event, mask, outcome].filter(Boolean).join(" "),
      attributes: defined({ ...callAttributes(entry), "toolmask.duration_ms": ms }),
      context: isToolCall(entry) ? traceCall(tracer, entry, parent) : parent,
    });
  }
  return {
    traces: spans.length > 0 ? JsonTraceSerializer.serializeRequest(spans) : undefined,
    metrics: await measure(entries.filter(isToolCall), resource, options),
    logs: JsonLogsSerializer.serializeRequest(logs),
  };
}

function parentOf({ traceparents }: Entry): Context {
  const parents = traceparents.map((traceparent) =>
    propagator.extract(ROOT_CONTEXT, { traceparent }, defaultTextMapGetter),
  );
  return parents.find((parent) => trace.getSpanContext(parent)) ?? ROOT_CONTEXT;
}

function traceCall(tracer: Tracer, entry: Entry, parent: Context): Context {
  const add = (
    name: string,
    kind: SpanKind,
    attributes: Fields,
    { started, ended = entry.ended }: { started: number; ended?: number },
    under: Context,
  ): Context => {
    const span = tracer.startSpan(name, { kind, attributes, startTime: new Date(started) }, under);
    if (attributes["error.type"]) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date(ended));
    return trace.setSpan(under, span);
  };
  const { mask = "", ms = 0 } = entry.record;
  const name = `tools/call ${mask}`.trim();
  const started = Math.min(entry.ended - ms, entry.steps[0]?.started ?? Infinity);
  const own = add(name, SpanKind.SERVER, callAttributes(entry), { started }, parent);
  for (const step of entry.steps)
    add(step.operation.name, SpanKind.CLIENT, stepAttributes(step, entry), step, own);
  return own;
}

async function measure(
  calls: readonly Entry[],
  resource: Resource,
  { callerInMetrics = true }: OtelOptions,
): Promise<Uint8Array | undefined> {
  if (calls.length === 0) return undefined;
  // An isolate can end at any time, so it keeps no running totals.
  const reader = new BatchReader({
    aggregationTemporalitySelector: () => AggregationTemporality.DELTA,
  });
  const meter = new MeterProvider({ resource, readers: [reader] }).getMeter(SCOPE);
  const [duration, raw, result] = (
    [
      ["mcp.server.operation.duration", "s", SECONDS],
      ["toolmask.raw.size", "{character}", CHARACTERS],
      ["toolmask.result.size", "{character}", CHARACTERS],
    ] as const
  ).map(([name, unit, explicitBucketBoundaries]) =>
    meter.createHistogram(name, { unit, advice: { explicitBucketBoundaries } }),
  );
  for (const entry of calls) {
    const { caller, ms = 0, rawSize, size } = entry.record;
    const attributes = dimensions(entry);
    if (callerInMetrics && caller) attributes["toolmask.caller"] = caller;
    duration!.record(ms / 1000, attributes);
    if (rawSize !== undefined) raw!.record(rawSize, attributes);
    if (size !== undefined) result!.record(size, attributes);
  }
  return JsonMetricsSerializer.serializeRequest((await reader.collect()).resourceMetrics);
}
