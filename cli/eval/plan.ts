import { quote } from "shlex";
import { caseFor, load, stepsOf } from "../../shared/tooling.ts";
import type { Case, Pack, PackFile, Problem } from "../../shared/tooling.ts";
import { link, reword } from "./target.ts";
import type { Target } from "./target.ts";
import { notAllowed } from "./tools.ts";
import type { Toolbox } from "./tools.ts";
import { UPSTREAM } from "./upstream.ts";

const { checkPack } = await load.packCheck();

/** The label of the tools under test, as against a rival's. */
export const OWN = "own";

export interface Suite extends PackFile {
  target: Target;
}

/** Another server's tools, or without a target the packs' wording of this name. */
export interface Rival {
  name: string;
  target?: Target;
}

/** One pack, on one set of tools. */
export interface Plan {
  file: string;
  pack: Pack;
  tools: string;
  box: Toolbox;
  /** The pack's own tools, which set tasks up and check them on every side. */
  own: Toolbox;
  version?: string;
  cases: Case[];
}

async function toolbox(
  target: Target,
  pack: Pack,
  allowWrites: string[],
): Promise<Pick<Plan, "box" | "version">> {
  if (target.unserved) return { box: { target, tools: target.unserved, runnable: [] } };
  const server = link(target, pack);
  const { tools, version } = await server.list().finally(server.close);
  const runnable = tools.filter(
    ({ name, annotations }) => annotations?.readOnlyHint === true || allowWrites.includes(name),
  );
  return { box: { target, tools, runnable: runnable.map(({ name }) => name) }, version };
}

/** What would surely stop a trial is found before any token is spent. */
function blocked({ pack, tools, box }: Plan): Problem[] {
  return pack.cases.flatMap((written, index) => {
    const one = caseFor(written, tools === OWN ? undefined : tools);
    if (!one) return [];
    const needed = [
      ...(one.may_call ?? []),
      ...((one.output ?? one.output_text ?? one.answer) ? one.tool : []),
    ];
    return box.tools
      .filter(({ name }) => needed.includes(name) && !box.runnable.includes(name))
      .map(({ name }) => ({
        path: ["cases", index],
        message: `cannot be judged: ${notAllowed(name, box)}`,
      }));
  });
}

function blockedTasks({ pack, tools, box }: Plan, allowWrites: string[]): Problem[] {
  const { tasks = [] } = pack;
  if (tasks.length > 0 && box.target.unserved)
    return [{ path: ["tasks"], message: `cannot be judged: ${notAllowed("a tool", box)}` }];
  const writable = box.tools.some(({ name }) => allowWrites.includes(name));
  const writers = box.tools.map(({ name }) => name).filter((name) => !box.runnable.includes(name));
  const unwritable = tasks.flatMap(({ state }, index) =>
    state && !writable
      ? {
          path: ["tasks", index, "state"],
          message: `needs a write by the ${tools} tools. Pass --allow-writes with those that may run, of: ${writers.join(", ") || "none"}.`,
        }
      : [],
  );
  const steps = (tools === OWN ? stepsOf(pack) : []).flatMap(({ path, step }) => {
    if ("call" in step) {
      return writers.includes(step.call)
        ? { path, message: `cannot run: ${notAllowed(step.call, box)}` }
        : [];
    }
    return step.request.startsWith("GET") || allowWrites.includes(UPSTREAM)
      ? []
      : { path, message: `may write. Pass --allow-writes ${UPSTREAM}.` };
  });
  return [...steps, ...unwritable];
}

/** Lists each server's tools and checks the packs against them. It calls no tool and no model. */
export async function planEvals(
  suites: Suite[],
  rivals: Rival[] = [],
  allowWrites: string[] = [],
): Promise<Plan[]> {
  const plans: Plan[] = [];
  const faults: string[] = [];
  for (const { file, pack, target, describe } of suites) {
    const own = await toolbox(target, pack, allowWrites);
    const add = (tools: string, found: typeof own, rival?: string): boolean => {
      const plan = {
        file,
        pack,
        tools,
        ...found,
        own: own.box,
        cases: pack.cases.flatMap((one) => caseFor(one, rival) ?? []),
      };
      const problems = [
        ...checkPack(pack, found.box.tools, rival),
        ...blocked(plan),
        ...blockedTasks(plan, allowWrites),
      ];
      if (problems.length > 0) faults.push(describe(problems));
      plans.push(plan);
      return problems.length === 0;
    };
    if (!add(OWN, own)) continue;
    for (const { name, target } of rivals) {
      const wording = pack.wordings?.[name];
      if (target) add(name, await toolbox(target, pack, allowWrites), name);
      else if (wording)
        add(name, { ...own, box: { ...own.box, tools: reword(own.box.tools, wording) } }, name);
    }
  }
  if (faults.length > 0) throw new Error(faults.join("\n"));
  for (const { name } of rivals) {
    if (
      !plans.some(
        ({ tools, cases, pack }) => tools === name && (cases.length > 0 || pack.tasks?.length),
      )
    ) {
      throw new Error(
        `No case runs against "${name}". Add it under a pack's "wordings", or pass --against ${quote(name)}=<worker or URL>.`,
      );
    }
  }
  return plans;
}
