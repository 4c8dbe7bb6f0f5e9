import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { canonical, load } from "../../shared/tooling.ts";
import type { Revision, Toolset } from "../../shared/tooling.ts";
import { printJson, readJson, save } from "./files.ts";
import type { Registry } from "./remote.ts";

const { statusesOf } = await load.records();

/** By registry and agent, the digests of the revision last pulled and of those published since. */
const BasesFile = v.object({
  format: v.literal(1, "This toolmask reads only format 1. Upgrade toolmask"),
  registries: v.record(v.string(), v.array(v.tuple([v.string(), v.array(v.string())]))),
});

export const same = (a: unknown, b: unknown): boolean => canonical(a) === canonical(b);

export interface Bases {
  get: (agent: string) => string[];
  set: (agent: string, digests: string[]) => void;
}

/** A deployed registry's are committed with the files, so that a branch carries its own. */
export function openBases(root: string, dir: string, { base, local }: Registry): Bases {
  const path = local ? join(root, ".toolmask", "pulled.json") : join(dir, "pulled.json");
  const key = local ? `${new URL(base).pathname} ${dir}` : base;
  const { registries = {} } = existsSync(path) ? readJson(path, BasesFile) : {};
  const agents = new Map(registries[key]);
  return {
    get: (agent) => agents.get(agent) ?? [],
    set(agent, digests) {
      if (same(agents.get(agent), digests)) return;
      registries[key] = [...agents.set(agent, digests)];
      save(path, printJson({ format: 1, registries }));
    },
  };
}

export type Standing = "same" | "edited" | "behind" | "conflict";

/** How a file stands to an agent's revisions, which come newest first. */
export function standing(file: Toolset, history: Revision[], digests: string[]): Standing {
  const statuses = statusesOf(history);
  const wereLive = history.filter((one) => one.live_at || statuses.get(one.number) === "included");
  if (wereLive.length === 0) return "edited";
  if (same(wereLive[0]!.toolset, file)) return "same";
  const base = wereLive.findIndex(({ digest }) => digests.includes(digest));
  if (base === 0) return "edited";
  const since = base < 0 ? wereLive : wereLive.slice(0, base + 1);
  return since.some(({ toolset }) => same(toolset, file)) ? "behind" : "conflict";
}
