import { fieldMismatch, mismatch, parseJson } from "../../shared/tooling.ts";
import type { Case, Judge } from "../../shared/tooling.ts";
import type { Ask, Move } from "./model.ts";
import type { Link, Reply } from "./target.ts";
import { notAllowed, opening, readCall, resultMessage, runCall } from "./tools.ts";
import type { Reading, Toolbox } from "./tools.ts";

const MAX_STEPS = 8;
const MAX_CORRECTIONS = 2;

/** One case or task, tried once. A check that it does not make, or did not reach, is absent. */
export interface Score {
  pass: boolean;
  tool?: boolean;
  arguments?: boolean;
  output?: boolean;
  answer?: boolean;
  recovery?: boolean;
  /** Of a task: whether the upstream ended as it should. */
  state?: boolean;
  /** Of a task: the model's final message. */
  said?: string;
  /** Of a task: the estimated tokens of the tool list and of the results, each counted once. */
  read?: { list: number; results: number };
  /** Absent when the provider does not count them. */
  tokens?: number;
  ms: number;
  reason?: string;
  calls: { name: string; input: unknown }[];
}

export interface Setting {
  instructions?: string;
  box: Toolbox;
  link: Link;
  ask: Ask;
  judge: Judge;
}

type Verdict = Pick<Score, "tool" | "arguments" | "reason">;

/** Calls made side by side must all be right, or a model could pass by trying everything. */
async function choice(one: Case, calls: Reading[], judge: Judge): Promise<Verdict> {
  const none = one.tool[0] === "none";
  const strays = calls.filter(({ name }) => none || !one.tool.includes(name));
  if (strays.length > 0 || (calls.length === 0 && !none)) {
    const called = strays.map(({ name }) => name).join(" and ") || "no tool";
    return { tool: false, reason: `called ${called}, expected ${one.tool.join(" or ")}` };
  }
  if (none) return { tool: true };
  for (const { invalid, value } of calls) {
    const reason = invalid ?? (await fieldMismatch(one.arguments, value, judge));
    if (reason) return { tool: true, arguments: false, reason };
  }
  return { tool: true, arguments: true };
}

export async function outputMismatch(
  one: Pick<Case, "output" | "output_text">,
  { failed, text, data }: Reply,
  judge: Judge,
): Promise<string | undefined> {
  if (failed) return `the tool failed: ${text.slice(0, 300)}`;
  return (
    (await fieldMismatch(one.output, data ?? parseJson(text), judge)) ??
    (one.output_text && (await mismatch("the output", one.output_text, text, judge)))
  );
}

export function spend(score: Score, { tokens, ms, calls }: Move): void {
  score.tokens =
    tokens === undefined || score.tokens === undefined ? undefined : score.tokens + tokens;
  score.ms += ms;
  score.calls.push(...calls.map(({ name, input }) => ({ name, input })));
}

/** Throws when the trial cannot be scored, which is not the same as a wrong answer. */
export async function runTrial(
  one: Case,
  { instructions, box, link, ask, judge }: Setting,
): Promise<Score> {
  const { messages, failed } = await opening(one.conversation, box, link);
  const score: Score = { pass: false, tokens: 0, ms: 0, calls: [] };
  const wantsOutput = Boolean(one.output ?? one.output_text);
  let chosen = one.tool[0] === "any";
  let corrections = 0;
  if (failed && !chosen) score.recovery = false;

  const finish = (reason?: string): Score => {
    score.reason ??= reason;
    return { ...score, pass: score.reason === undefined };
  };

  for (let step = 0; step < MAX_STEPS; step++) {
    const move = await ask(instructions, messages, box.tools);
    spend(score, move);
    const calls = move.calls.map((call) => readCall(call, box));
    const judged = chosen
      ? []
      : calls.filter(({ name }) => one.tool.includes(name) || !one.may_call?.includes(name));
    let wrong = false;
    if (!chosen && (judged.length > 0 || calls.length === 0)) {
      const verdict = await choice(one, judged, judge);
      wrong = verdict.reason !== undefined;
      chosen = !wrong;
      if (score.tool === undefined) Object.assign(score, verdict);
      if (chosen && score.recovery === false) score.recovery = true;
      // The first choice is what passes or fails. Later ones only show recovery.
      if (chosen && (score.reason !== undefined || !(wantsOutput || one.answer))) return finish();
      if (wrong && (calls.length === 0 || corrections++ === MAX_CORRECTIONS)) return finish();
    }
    if (calls.length === 0) {
      const reason = await mismatch("the answer", one.answer!, move.text, judge);
      score.answer = reason === undefined;
      return finish(reason);
    }

    const replies: [Reading, Reply][] = [];
    for (const call of calls) {
      const started = performance.now();
      const reply = await runCall(call, box, link);
      score.ms += performance.now() - started;
      if (!reply && score.reason !== undefined) return finish();
      if (!reply) throw new Error(notAllowed(call.name, box));
      replies.push([call, reply]);
    }
    if (wrong) {
      if (!replies.some(([, reply]) => reply.failed)) return finish();
      score.recovery = false;
    } else if (wantsOutput && judged.length > 0) {
      let reason: string | undefined;
      for (const [call, reply] of replies)
        if (judged.includes(call)) reason ??= await outputMismatch(one, reply, judge);
      score.output = reason === undefined;
      if (reason || !one.answer) return finish(reason);
    }
    messages.push(...move.messages, resultMessage(replies));
  }
  if (chosen) score.answer = false;
  else score.tool ??= false;
  return finish(`no end after ${MAX_STEPS} steps`);
}
