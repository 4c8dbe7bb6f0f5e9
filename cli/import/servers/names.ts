import type { Mask } from "../../../shared/tooling.ts";
import { mcpTools } from "../../bridge/local.ts";
import { findWorker, readProject } from "../../project/config.ts";
import { loadWorker } from "../../project/load.ts";
import { checkWorker } from "../../scaffold/add-worker.ts";
import { snake } from "../text.ts";
import type { Opened } from "./open-server.ts";

export const READ_REST = "read_rest";
const MAX_NAME = 48;

/** The name that `narrow()` gives a tool by itself. */
export const usualName = (tool: string): string =>
  tool
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "_");

/** Whether a mask has a name that `import` would give, and is not one that the user has made. */
function isDrafted(server: string, tool: string, { name, relays }: Mask): boolean {
  const stems = [usualName(tool), snake(`${server} ${tool}`)].map((one) => one.slice(0, MAX_NAME));
  return (
    Boolean(relays) &&
    (stems.includes(name) ||
      stems.some((stem) => name.replace(/_\d+$/, "") === stem.slice(0, MAX_NAME - 4)))
  );
}

export async function servedMasks(configPath: string, worker: string): Promise<readonly Mask[]> {
  if (!checkWorker(configPath, worker)) return [];
  const project = readProject(configPath);
  const { served } = await loadWorker(project, findWorker(project, worker));
  if (served) return served.masks;
  throw new Error(`${worker} is a plain Worker, which serves no tools. Pass another --worker.`);
}

/**
 * Names each server's tools: those that the Worker serves already, and then the wanted ones.
 * Descriptions refer to tools by name, so a name changes only if it is taken or not valid.
 */
export function toolNames(
  wanted: Map<Opened, string[]>,
  served: readonly Mask[],
): Map<Opened, Map<string, string>> {
  const taken = new Set([READ_REST, ...served.map(({ name }) => name)]);
  const uses = Map.groupBy(
    [...wanted.values()].flatMap((tools) => [...new Set(tools)]),
    usualName,
  );
  const fresh = (server: string, tool: string): string => {
    const usual = usualName(tool);
    const fits = /^[a-z]/.test(usual) && uses.get(usual)!.length === 1 && !taken.has(usual);
    const base = (fits ? usual : snake(`${server} ${tool}`)).slice(0, MAX_NAME);
    let name = base;
    for (let n = 2; taken.has(name); n++) name = `${base.slice(0, MAX_NAME - 4)}_${n}`;
    taken.add(name);
    return name;
  };
  const namesOf = ({ slug }: Opened, tools: string[]): Map<string, string> => {
    const names = new Map<string, string>();
    for (const mask of served) {
      const [{ upstream, tool } = {}] = mcpTools(mask);
      if (upstream === slug && isDrafted(slug, tool!, mask)) names.set(tool!, mask.name);
    }
    for (const tool of tools) if (!names.has(tool)) names.set(tool, fresh(slug, tool));
    return names;
  };
  return new Map([...wanted].map(([server, tools]) => [server, namesOf(server, tools)]));
}
