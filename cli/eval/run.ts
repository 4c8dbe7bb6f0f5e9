import { createHash } from "node:crypto";
import manifest from "../../package.json" with { type: "json" };
import { stepsOf } from "../../shared/tooling.ts";
import type { Case, Pack, Task } from "../../shared/tooling.ts";
import { explain } from "../explain.ts";
import { asker, judgeWith } from "./model.ts";
import type { Model } from "./model.ts";
import { planEvals } from "./plan.ts";
import type { Plan, Rival, Suite } from "./plan.ts";
import { link } from "./target.ts";
import { runTask } from "./task.ts";
import { runTrial } from "./trial.ts";
import type { Score } from "./trial.ts";
import type { Upstream } from "./upstream.ts";

const MAX_TRIALS = 200_000;

export interface Trial {
  pack: string;
  /** The name of the case or the task. */
  case: string;
  task?: true;
  tools: string;
  model: string;
  repeat: number;
  /** Absent when `error` says why it could not be scored. */
  score?: Score;
  error?: string;
  resumed?: boolean;
}

/** Finished trials, by a hash of all that decided them. A Map will do. */
export interface Journal {
  get(key: string): Score | undefined;
  set(key: string, score: Score): void;
}

export interface RunOptions {
  suites: Suite[];
  models: Model[];
  judge?: Model;
  rivals?: Rival[];
  /** Tools that may run though they are not marked read-only. */
  allowWrites?: string[];
  upstream?: Upstream;
  repeats?: number;
  concurrency?: number;
  retries?: number;
  journal?: Journal;
  progress?: (done: number, total: number, trial: Trial) => void;
}

export function digest(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex");
}

function isTask(one: Case | Task): one is Task {
  return "user" in one;
}

function needsJudge(one: Case | Task, { setup }: Pack): boolean {
  const rules = isTask(one)
    ? stepsOf({ setup, tasks: [one] }).flatMap(({ step }) => [
        ...Object.values(step.output ?? {}),
        step.output_text,
        "status" in step ? step.status : undefined,
      ])
    : [...Object.values(one.arguments ?? {}), ...Object.values(one.output ?? {}), one.output_text];
  return [...rules, one.answer].some((rule) => rule?.judge);
}

function planKey({ file, pack, tools, box, version }: Plan): string {
  const { url, fingerprint = url.href } = box.target;
  return digest(
    manifest.version,
    file,
    pack.instructions,
    pack.headers,
    tools,
    box.tools,
    box.runnable,
    fingerprint,
    version,
  );
}

/** Runs parsed packs against MCP URLs. It reads no file and prints nothing. */
export async function runEvals(options: RunOptions): Promise<Trial[]> {
  const { models, judge, repeats = 3, concurrency = 4, retries = 6, journal, progress } = options;
  const { allowWrites = [], upstream } = options;
  const direct = options.suites.find(({ pack }) =>
    stepsOf(pack).some(({ step }) => "request" in step),
  );
  if (direct && !upstream)
    throw new Error(`${direct.file}: has "request" steps. Pass --upstream <the API's URL>.`);
  const plans = await planEvals(options.suites, options.rivals, allowWrites);
  const cases = plans.flatMap((plan) => {
    const key = planKey(plan);
    const { setup, tasks = [] } = plan.pack;
    const taskKey = digest(key, setup, plan.own.target.fingerprint, upstream);
    return [...plan.cases, ...tasks].map((one) => ({
      plan,
      one,
      key: digest(isTask(one) ? taskKey : key, one),
    }));
  });
  const judged = cases.find(({ one, plan }) => needsJudge(one, plan.pack));
  if (judged && !judge)
    throw new Error(
      `${judged.plan.file}: "${judged.one.name}" needs a judge. Pass --judge provider:model.`,
    );
  const total = cases.length * models.length * repeats;
  if (total > MAX_TRIALS)
    throw new Error(
      `That is ${total} trials, and a run takes ${MAX_TRIALS}. Pass fewer packs or repeats.`,
    );

  // One judge for all, so that no model marks its own work more kindly than a rival's.
  const verdict = judgeWith(asker(judge ?? models[0]!, retries));
  const askers = models.map((model) => ({ model, ask: asker(model, retries) }));
  // Rivals and models take turns within a repeat, so a provider's slow hour hits them alike.
  const jobs = Array.from({ length: repeats }, (_, index) =>
    cases.flatMap((job) => askers.map((who) => ({ ...job, ...who, repeat: index + 1 }))),
  ).flat();

  async function attempt({
    plan,
    one,
    key,
    model,
    ask,
    repeat,
  }: (typeof jobs)[number]): Promise<Trial> {
    const trial: Trial = {
      pack: plan.file,
      case: one.name,
      tools: plan.tools,
      model: model.name,
      repeat,
    };
    if (isTask(one)) trial.task = true;
    const id = digest(
      key,
      model.name,
      model.fingerprint,
      repeat,
      needsJudge(one, plan.pack) && [judge?.name, judge?.fingerprint],
    );
    const saved = journal?.get(id);
    if (saved) return { ...trial, score: saved, resumed: true };
    const server = link(plan.box.target, plan.pack);
    const setting = {
      instructions: plan.pack.instructions,
      box: plan.box,
      link: server,
      ask,
      judge: verdict,
    };
    const running = isTask(one)
      ? runTask(one, setting, { pack: plan.pack, own: plan.own, upstream, judge: verdict })
      : runTrial(one, setting);
    const outcome: Pick<Trial, "score" | "error"> = await running
      .then(
        (score) => ({ score }),
        (error: unknown) => ({ error: explain(error) }),
      )
      .finally(server.close);
    if (outcome.score) journal?.set(id, outcome.score);
    return { ...trial, ...outcome };
  }

  const trials: Trial[] = [];
  let done = 0;
  async function runAll(tasks: boolean, width: number): Promise<void> {
    const queue = jobs.entries().filter(([, { one }]) => isTask(one) === tasks);
    const lanes = Array.from({ length: width }, async () => {
      for (const [index, job] of queue) {
        const trial = (trials[index] = await attempt(job));
        progress?.(++done, total, trial);
      }
    });
    await Promise.all(lanes);
  }
  await runAll(false, concurrency);
  // Tasks share the upstream, so one that writes would change what another finds there.
  await runAll(true, allowWrites.length > 0 ? 1 : concurrency);
  return trials;
}
