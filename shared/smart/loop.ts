import type * as v from "valibot";
import { listedSchema } from "../mask/tool.ts";
import type { AnyCalls } from "../mask/types.ts";
import { valibotShape } from "../schema/shape.ts";
import type { Model } from "../upstreams/model/model.ts";
import { jsonTokens, toolMessage, userMessage } from "../upstreams/model/step.ts";
import type { ModelStep, ToolCall } from "../upstreams/model/step.ts";
import { fail, MaskError } from "../util/errors.ts";
import { admitted, attempt, feedback, listed, offered } from "./attempt.ts";
import type { Attempt } from "./attempt.ts";
import { checkLoop, GIVE_UP, LIMITS } from "./loop-options.ts";
import type { Loop, LoopOptions } from "./loop-options.ts";
import { observed } from "./observed.ts";

export type { Loop, LoopOptions, Task } from "./loop-options.ts";

const MAX_CALLS_PER_STEP = 8;
const MAX_REASON = 600;

/** A small agent for a mask's `run`. All that it does goes through that mask's `call`. */
export function defineLoop<Output extends v.GenericSchema>(
  options: LoopOptions<Output>,
): Loop<v.InferInput<Output>> {
  const {
    model,
    instructions,
    uses = {},
    endsWith,
    stuck = "Ask for less, or give more detail.",
  } = options;
  const limits = { ...LIMITS, ...options.limits };
  checkLoop(options, limits);
  const answer = { input: valibotShape(options.output, "input", "A loop") };
  const finish = {
    name: "finish",
    description: "Gives the final answer.",
    inputSchema: listedSchema(answer.input.json),
  };
  const keys = new Map(Object.entries(uses).map(([key, mask]) => [mask.name, key]));

  const run: Loop<unknown>["run"] = async (context, { prompt, fixed = {}, check }) => {
    // A misspelt name would leave the real argument to the model.
    const stray = Object.keys(fixed).find(
      (key) => !Object.values(uses).some((mask) => mask.input.json.properties?.[key]),
    );
    if (stray)
      throw new MaskError("internal", {
        detail: `No tool of the loop has the fixed argument ${stray}.`,
      });
    const call = context.call as AnyCalls;
    const tools = [
      ...Object.values(uses).map((mask) => listed(offered(mask, fixed))),
      ...(endsWith ? [] : [finish]),
      GIVE_UP,
    ];
    const names = tools.map(({ name }) => name).join(", ");
    const messages = [userMessage(prompt)];
    const changes: string[] = [];
    const stop = (limit: string): never =>
      fail(`Stopped at the limit of ${limit}, with no answer. ${stuck}`);

    const act = async (
      { name, input }: ToolCall,
      alone: boolean,
    ): Promise<Attempt & { done?: boolean }> => {
      const key = keys.get(name);
      if (key !== undefined) {
        const tried = await attempt(uses[key]!, call[key]!, input, fixed, limits.result);
        const ends = key === endsWith && tried.output !== undefined;
        const objection = ends && check?.(tried.output);
        const done = ends && !objection;
        if (tried.wrote && !done) changes.push(tried.wrote === "did" ? name : `${name} (perhaps)`);
        // Another try could make the change twice.
        if (key === endsWith && !ends && tried.wrote) fail("Stopped after a write that failed.");
        if (objection) return { text: `${tried.text}\n${objection}`, isError: true };
        return { ...tried, done };
      }
      if (name === GIVE_UP.name) {
        const reason = (input as { reason?: unknown } | null)?.reason;
        if (typeof reason === "string" && reason.trim())
          fail(`Could not do this: ${reason.slice(0, MAX_REASON)}`);
        return { text: "Give a reason.", isError: true };
      }
      try {
        if (name !== finish.name || endsWith) fail(`There is no such tool. Use one of: ${names}.`);
        if (!alone) fail("Read the results of your other calls first, then call finish alone.");
        const output = admitted(answer, input);
        const objection = check?.(output);
        return objection ? fail(objection) : { text: "", output, done: true };
      } catch (thrown) {
        return feedback(thrown);
      }
    };

    const converse = async (): Promise<unknown> => {
      let tokens = 0;
      let since: number | undefined;
      for (let steps = 0; steps < limits.steps; steps++) {
        const request = { instructions, messages: [...messages], tools };
        const room = limits.tokens - tokens - jsonTokens(request);
        if (room <= 0) stop(`${limits.tokens} tokens`);
        const step = await (
          call.model!({
            ...request,
            maxOutputTokens: Math.max(Math.min(room, limits.outputTokens), 16),
            within: { ms: limits.timeMs, since },
          }) as ReturnType<Model["invoke"]>
        ).catch((error: MaskError) => {
          if (error.facts?.code === "time_limit") stop(`${limits.timeMs / 1000} seconds`);
          throw error;
        });
        since ??= step.startedAt;
        tokens += step.tokens.input + step.tokens.output;
        if (step.text || step.calls.length > 0) messages.push(step.message);
        const answers = [];
        for (const [index, made] of step.calls.entries()) {
          const skipped = whyNotRun(step, index);
          const result = skipped
            ? { text: skipped, isError: true }
            : await act(made, step.calls.length === 1);
          if (result.done) return result.output;
          answers.push({ ...result, call: made });
        }
        messages.push(
          answers.length > 0
            ? toolMessage(answers)
            : userMessage(`Nobody reads text. Call one of: ${names}.`),
        );
      }
      return stop(`${limits.steps} steps`);
    };

    const told = (): string =>
      `Changes were made on the way by: ${[...new Set(changes)].join(", ")}.`;
    try {
      const output = await converse();
      if (changes.length > 0) context.note(told());
      return output;
    } catch (error) {
      if (changes.length === 0 || !(error instanceof MaskError)) throw error;
      throw new MaskError(error.kind, error.facts, `${error.message} ${told()}`);
    }
  };
  const watched = Object.entries(uses).map(([key, mask]) => [key, observed(mask)]);
  return { uses: { ...Object.fromEntries(watched), model }, run } as Loop<v.InferInput<Output>>;
}

function whyNotRun({ finish }: ModelStep, index: number): string | undefined {
  // Cut-off arguments can still be valid, and mean something else.
  if (finish === "length") return "Not run: your answer was cut off. Make it shorter.";
  if (index < MAX_CALLS_PER_STEP) return undefined;
  return `Not run: make at most ${MAX_CALLS_PER_STEP} calls at a time.`;
}
