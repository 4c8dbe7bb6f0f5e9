import type { Mask, McpTool, McpUpstream, Setting } from "../../shared/tooling.ts";
import { newKey } from "../project/keys.ts";
import type { LoadedWorker } from "../project/load.ts";
import type { Bridge } from "./bridge.ts";

type Vars = Record<string, unknown>;

export interface Bridged {
  upstream: McpUpstream;
  /** The names of the settings that the bridge fills. */
  url: string;
  key: string;
}

/** The bridges of a local runtime. Kept across its restarts, they keep their sessions. */
export interface LocalBridges {
  /** The variables that point a Worker at its bridges. */
  open(root: string, worker: LoadedWorker, vars: Vars): Promise<Record<string, string>>;
  close(): Promise<void>;
}

export function mcpTools(mask: Mask): McpTool[] {
  return mask.operations.filter((operation) => "server" in operation) as McpTool[];
}

/** The secret that both the Worker and the bridge take the key from. */
export function keySetting({ options }: McpUpstream): Setting {
  const [key, ...others] = options.auth?.values ?? [];
  if (typeof key === "object" && key.kind === "secret" && others.length === 0) return key;
  throw new Error(
    `The upstream ${options.name} has \`stdio\`, and its bridge needs a key. Add: auth: bearer(secret("BRIDGE_KEY"))`,
  );
}

/** A URL in wrangler.toml is the deployed one. Any other is the developer's choice, and stands. */
export function bridgedUpstreams(worker: LoadedWorker, vars: Vars): Bridged[] {
  const tools = (worker.served?.masks ?? []).flatMap(mcpTools);
  const found = [...new Set(tools.map(({ server }) => server))].flatMap((upstream) => {
    const { stdio, url } = upstream.options;
    if (!stdio || typeof url === "string") return [];
    if (vars[url.name] && vars[url.name] !== worker.config.vars[url.name]) return [];
    return [{ upstream, url: url.name, key: keySetting(upstream).name }];
  });
  for (const [url, [first, second]] of Map.groupBy(found, (one) => one.url)) {
    if (!second) continue;
    const names = `${first!.upstream.options.name} and ${second.upstream.options.name}`;
    throw new Error(`The upstreams ${names} both take their URL from ${url}. Give each its own.`);
  }
  return found;
}

export function localBridges(log: (line: string) => void): LocalBridges {
  const key = newKey();
  const running = new Map<string, { bridge: Bridge; signature: string }>();
  return {
    async open(root, worker, vars) {
      const supplied: Record<string, string> = {};
      for (const { upstream, ...names } of bridgedUpstreams(worker, vars)) {
        const { bridgeOptions, startBridge } = await import("./bridge.ts");
        const { stdio, idleMs } = upstream.options;
        const values = [...(stdio!.args ?? []), ...Object.values(stdio!.env ?? {})].map((value) =>
          typeof value === "string" ? value : vars[value.name],
        );
        const signature = JSON.stringify([stdio, values, idleMs, upstream.stateful]);
        const place = JSON.stringify([worker.name, names.url]);
        const old = running.get(place);
        if (old?.signature !== signature) {
          await old?.bridge.close();
          // At the same URL, the Worker learns that its session was lost and tells the model.
          const port = old && Number(new URL(old.bridge.url).port);
          const options = { ...bridgeOptions(root, upstream, vars, log), key, port };
          running.set(place, { bridge: await startBridge(options), signature });
        }
        supplied[names.url] = running.get(place)!.bridge.url;
        supplied[names.key] = key;
      }
      return supplied;
    },
    async close() {
      await Promise.all([...running.values()].map(({ bridge }) => bridge.close()));
      running.clear();
    },
  };
}
