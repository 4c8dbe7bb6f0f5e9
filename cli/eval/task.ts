import type { ModelMessage } from "ai";
import { load, mismatch } from "../../shared/tooling.ts";
import type { Task } from "../../shared/tooling.ts";
import { sum } from "./stats.ts";
import { runSteps } from "./steps.ts";
import type { Access } from "./steps.ts";
import type { Reply } from "./target.ts";
import { notAllowed, readCall, resultMessage, runCall } from "./tools.ts";
import type { Reading } from "./tools.ts";
import { spend } from "./trial.ts";
import type { Score, Setting } from "./trial.ts";

const USUAL_STEPS = 20;

/** Throws unless the trial starts as the task means it to, or it could be done with no work. */
async function prepare(task: Task, access: Access): Promise<void> {
  const failure = await runSteps([...(access.pack.setup ?? []), ...(task.setup ?? [])], access);
  if (failure) throw new Error(`The setup of "${task.name}" failed at ${failure}`);
  const advice = 'Reset the upstream in "setup".';
  const changed = await runSteps(task.unchanged, access);
  if (changed)
    throw new Error(`"unchanged" of "${task.name}" fails at the start: ${changed}. ${advice}`);
  if (task.state && !(await runSteps(task.state, access)))
    throw new Error(`"state" of "${task.name}" holds before the model starts. ${advice}`);
}

/** Lets the model work until it answers, or has no steps left. */
async function work(
  user: string,
  steps: number,
  { instructions, box, link, ask }: Setting,
  score: Score,
): Promise<{ answer?: string; results: string[] }> {
  const messages: ModelMessage[] = [{ role: "user", content: user }];
  const results: string[] = [];
  for (let step = 1; ; step++) {
    const move = await ask(instructions, messages, box.tools);
    spend(score, move);
    if (move.calls.length === 0) return { answer: move.text.trim(), results };
    if (step === steps) return { results };
    const replies: [Reading, Reply][] = [];
    for (const call of move.calls.map((one) => readCall(one, box))) {
      const started = performance.now();
      const reply = await runCall(call, box, link);
      score.ms += performance.now() - started;
      if (!reply) throw new Error(notAllowed(call.name, box));
      replies.push([call, reply]);
      results.push(reply.text);
    }
    messages.push(...move.messages, resultMessage(replies));
  }
}

/** Throws when the trial cannot be scored, which is not the same as a task left undone. */
export async function runTask(task: Task, setting: Setting, access: Access): Promise<Score> {
  await prepare(task, access);
  const score: Score = { pass: false, tokens: 0, ms: 0, calls: [] };
  const steps = task.max_steps ?? USUAL_STEPS;
  const { answer, results } = await work(task.user, steps, setting, score);

  const { countTokens } = await load.tokens();
  const { definitionTokens } = await load.toolTokens();
  score.read = {
    list: sum(setting.box.tools.map((tool) => definitionTokens(tool.name, tool))),
    results: sum(results.map(countTokens)),
  };
  if (answer === undefined) return { ...score, reason: `no answer after ${steps} steps` };

  const wrongAnswer =
    task.answer && (await mismatch("the answer", task.answer, answer, setting.judge));
  const checks = [...(task.state ?? []), ...(task.unchanged ?? [])];
  const wrongState = await runSteps(checks, access);
  const reason = [wrongAnswer, wrongState].filter(Boolean).join("; ") || undefined;
  return {
    ...score,
    pass: reason === undefined,
    answer: task.answer && !wrongAnswer,
    state: checks.length > 0 ? !wrongState : undefined,
    reason,
    said: answer,
  };
}
