import { existsSync, readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { inputError, repair } from "../../shared/tooling.ts";
import type { Mask, PackFile } from "../../shared/tooling.ts";
import { prepareSession } from "../local/session.ts";
import { localKey, runningLocally } from "../local/state.ts";
import { devVars, readProject, withDependencies } from "../project/config.ts";
import { digest } from "./run.ts";
import type { Target } from "./target.ts";

export interface Local {
  target: (worker: string, agent?: string) => Target;
  close: () => Promise<void>;
}

/** Validation alone runs here, in Node, so even a tool that writes can give its real prompt. */
function inputPrompt(mask: Mask | undefined, input: unknown): string | undefined {
  if (!mask) return undefined;
  const { value, problems } = repair(input, mask.input.json);
  const all = [...problems, ...(mask.input.check(value).problems ?? [])];
  return all.length > 0 ? inputError(mask, all).message : undefined;
}

/** Uses the running `dev` if it serves all these Workers, else starts them. */
export async function openLocal(
  configPath: string,
  names: string[],
  packs: PackFile[],
): Promise<Local> {
  const project = readProject(configPath);
  const known = project.workers.map(({ name }) => name);
  const lost = packs.find(({ pack }) => !known.includes(pack.worker));
  if (lost)
    throw new Error(
      lost.describe([
        {
          path: ["worker"],
          message: `is not in ${basename(configPath)}. Use: ${known.join(", ")}.`,
        },
      ]),
    );
  const root = dirname(configPath);
  // The Workers' audit records would bury the progress.
  const log = (line: string): void => {
    if (process.env.TOOLMASK_DEBUG) console.error(line);
  };
  const session = await prepareSession({ configPath, names, log });
  const plain = session.workers.find(({ name, served }) => names.includes(name) && !served);
  if (plain) throw new Error(`${plain.name} is a plain Worker, with no tools.`);
  for (const warning of session.warnings.values()) console.error(`warning: ${warning}`);
  const origins = await Promise.all(names.map((name) => runningLocally(root, name)));
  const runtime = origins.every(Boolean) ? undefined : await session.start({ migrations: true });

  function target(name: string, agent?: string): Target {
    const worker = session.workers.find((one) => one.name === name)!;
    const used = withDependencies(project, [worker]).map((one) => one.name);
    const sources = session.workers
      .filter((one) => used.includes(one.name))
      .map((one) => [
        devVars(configPath, one),
        one.inputs.filter(existsSync).map((path) => digest(readFileSync(path, "utf8"))),
      ]);
    return {
      url: new URL(
        `${runtime?.origin ?? origins[0]}/${name}/${agent ? `agents/${agent}/` : ""}mcp`,
      ),
      unserved: worker.served!.registry && !agent ? [...worker.served!.tools] : undefined,
      headers: { authorization: `Bearer ${localKey(root)}` },
      fingerprint: digest(agent, sources, readFileSync(configPath, "utf8")),
      // An agent's tool may be another version of the mask, under the same name.
      inputPrompt: agent
        ? undefined
        : (tool, input) =>
            inputPrompt(
              worker.served!.masks.find((mask) => mask.name === tool),
              input,
            ),
    };
  }
  return { target, close: async () => runtime?.close() };
}
