import { join } from "node:path";
import { HOST_KEYS } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import { startWorkers } from "../support/workers.ts";

export const startFixture = (worker: string, vars: object) =>
  startWorkers({
    config: join(import.meta.dirname, "fixture/wrangler.toml"),
    only: [worker],
    vars: { TOOLMASK_API_KEYS: HOST_KEYS, ...vars },
  });

const plain = (value: any) => value.arrayValue?.values.map(plain) ?? Object.values(value)[0];
const flat = (item: any) => ({
  ...item,
  attributes: Object.fromEntries(item.attributes.map((one: any) => [one.key, plain(one.value)])),
});

/** Receives OTLP/JSON, and lists what it got with attributes as plain objects. */
export async function startCollector() {
  const server = await startUpstream();
  const items = (signal: string, name: string, key: string): any[] =>
    server.seen
      .filter(({ url }) => url.endsWith(`/v1/${signal}`))
      .flatMap(({ body }) => JSON.parse(body)[`resource${name}`])
      .flatMap((group) =>
        group[`scope${name}`][0][key].map((item: any) => ({
          ...item,
          resource: flat(group.resource).attributes,
        })),
      );
  return {
    ...server,
    spans: () => items("traces", "Spans", "spans").map(flat),
    logs: () => items("logs", "Logs", "logRecords").map(flat),
    points: (name: string) =>
      items("metrics", "Metrics", "metrics")
        .filter((metric) => metric.name === name)
        .flatMap(({ unit, histogram: { dataPoints, aggregationTemporality } }) =>
          dataPoints.map((point: any) => ({ ...flat(point), unit, aggregationTemporality })),
        ),
  };
}
