import { once } from "node:events";
import type { Profiler } from "node:inspector";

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
  const socket = new WebSocket(`${inspector.replace("http", "ws")}/main`);
  await once(socket, "open", { signal: AbortSignal.timeout(5000) });
  let sent = 0;
  const send = (method: string, params = {}): Promise<{ profile: Profiler.Profile }> =>
    new Promise((resolve, reject) => {
      socket.onclose = () => reject(new Error("The inspector closed."));
      socket.onmessage = ({ data }) => {
        const { id, result, error } = JSON.parse(data);
        if (id !== sent) return;
        if (error) reject(new Error(error.message));
        else resolve(result);
      };
      socket.send(JSON.stringify({ id: ++sent, method, params }));
    });
  await send("Profiler.enable");
  await send("Profiler.setSamplingInterval", { interval: 200 });
  await send("Profiler.start");
  await work();
  const { profile } = await send("Profiler.stop");
  socket.close();
  return topFunctions(profile);
}
