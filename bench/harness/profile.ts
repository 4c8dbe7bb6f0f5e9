import type { Profiler } from "node:inspector";
import { inspect } from "./inspect.ts";

const TOP = 30;

function topFunctions({ nodes, samples = [] }: Profiler.Profile): string {
  const names = new Map(
    nodes.map(({ id, callFrame: { functionName, url, lineNumber } }) => [
      id,
      `${functionName || "(anonymous)"} ${url && `${url}:${lineNumber + 1}`}`,
    ]),
  );
  return [...Map.groupBy(samples, (id) => names.get(id))]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, TOP)
    .map(([name, hits]) => `${((hits.length / samples.length) * 100).toFixed(1)}%\t${name}`)
    .join("\n");
}

/** Lists the functions of the Worker `main` that are most often running during `work`. */
export async function profile(inspector: string, work: () => Promise<unknown>): Promise<string> {
  using session = await inspect(inspector);
  await session.send("Profiler.enable");
  await session.send("Profiler.setSamplingInterval", { interval: 200 });
  await session.send("Profiler.start");
  await work();
  const { profile } = await session.send<{ profile: Profiler.Profile }>("Profiler.stop");
  return topFunctions(profile);
}
