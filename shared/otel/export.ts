import { parseKeyPairsIntoRecord } from "@opentelemetry/core";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { readSetting } from "../mask/setting.ts";
import type { Env } from "../mask/setting.ts";
import { parseUrl, USER_AGENT } from "../upstreams/connection.ts";
import { withDeadline } from "../util/deadline.ts";
import { MaskError } from "../util/errors.ts";
import { reportLoss } from "./batcher.ts";
import type { Entry } from "./entry.ts";
import { endpointOf, exporterSetting, SIGNALS, variable } from "./settings.ts";
import type { OtelOptions, Signal } from "./settings.ts";
import { encode } from "./signals.ts";

// Also the most: while a collector hangs, each second's batch stays in memory this long.
const TIMEOUT_MS = 10_000;
// Each isolate writes its own metric streams. Workers have no randomness at start-up.
let instance: string | undefined;

/** Sends a batch once, in three requests at most. */
export async function exportEntries(
  entries: readonly Entry[],
  env: Env,
  options: OtelOptions,
): Promise<void> {
  const service = variable(env, "SERVICE_NAME");
  const resource = resourceFromAttributes({
    "service.name": options.service ?? "toolmask",
    "service.instance.id": (instance ??= crypto.randomUUID()),
    ...parseKeyPairsIntoRecord(variable(env, "RESOURCE_ATTRIBUTES")),
    ...(service && { "service.name": service }),
  });
  const bodies = await encode(entries, resource, options);
  await Promise.all(
    SIGNALS.map((signal) =>
      post(signal, bodies[signal], env, options).catch((error: unknown) => {
        const known = error instanceof MaskError && error.facts.detail;
        reportLoss(`${signal}: ${known || "The request failed. Check the endpoint and headers."}`);
      }),
    ),
  );
}

async function post(
  signal: Signal,
  body: Uint8Array | undefined,
  env: Env,
  options: OtelOptions,
): Promise<void> {
  const endpoint = endpointOf(signal, env, options);
  if (!body || !endpoint) return;
  const url = parseUrl(endpoint, "the collector");
  const headers = new Headers(parseKeyPairsIntoRecord(exporterSetting(env, signal, "HEADERS")));
  if (!headers.has("user-agent")) headers.set("user-agent", USER_AGENT);
  headers.set("content-type", "application/json");
  const asked = Number(exporterSetting(env, signal, "TIMEOUT"));
  const timeoutMs = asked > 0 ? Math.min(asked, TIMEOUT_MS) : TIMEOUT_MS;
  const via = options.binding ? readSetting(options.binding, env) : globalThis;
  const response = await withDeadline("The collector", timeoutMs, {}, (abort) =>
    via.fetch(url.href, {
      method: "POST",
      headers,
      body: body as BodyInit,
      // A redirect would carry the collector's key to another origin.
      redirect: "manual",
      signal: abort,
    }),
  );
  await response.body?.cancel();
  if (!response.ok) reportLoss(`${signal}: The collector answered HTTP ${response.status}.`);
}
