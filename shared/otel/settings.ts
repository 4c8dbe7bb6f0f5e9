import { env, readSetting } from "../mask/setting.ts";
import type { Env, Need, Setting } from "../mask/setting.ts";

export interface OtelOptions {
  /** `service.name`, unless `OTEL_SERVICE_NAME` is set. Default: "toolmask". */
  service?: string;
  /** A service, VPC or mTLS binding to the collector. It needs no endpoint. */
  binding?: Setting<{ fetch: typeof fetch }>;
  /** Each caller makes time series of its own, so turn it off for many users. Default: true. */
  callerInMetrics?: boolean;
}

export const SIGNALS = ["traces", "metrics", "logs"] as const;
export type Signal = (typeof SIGNALS)[number];

export const NEEDS: readonly Need[] = [
  { kind: "variable", name: "OTEL_EXPORTER_OTLP_ENDPOINT", optional: true },
  { kind: "secret", name: "OTEL_EXPORTER_OTLP_HEADERS", optional: true },
];

export function variable(from: Env, name: string): string {
  return readSetting(env(`OTEL_${name}`.toUpperCase(), ""), from);
}

/** A signal's own exporter setting, or else the one for all signals. */
export function exporterSetting(from: Env, signal: Signal, name: string): string {
  return (
    variable(from, `EXPORTER_OTLP_${signal}_${name}`) || variable(from, `EXPORTER_OTLP_${name}`)
  );
}

/** Where a signal goes, or "" when it is off. */
export function endpointOf(signal: Signal, from: Env, options: OtelOptions): string {
  if (variable(from, "SDK_DISABLED").toLowerCase() === "true") return "";
  if (variable(from, `${signal}_EXPORTER`).toLowerCase() === "none") return "";
  const base = variable(from, "EXPORTER_OTLP_ENDPOINT") || (options.binding && "http://collector");
  return (
    variable(from, `EXPORTER_OTLP_${signal}_ENDPOINT`) ||
    (base ? `${base.replace(/\/$/, "")}/v1/${signal}` : "")
  );
}
