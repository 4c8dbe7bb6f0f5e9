import type * as v from "valibot";
import { fail, invalid, MaskError } from "../mask/errors.ts";
import type { AnyCalls, Mask } from "../mask/mask.ts";
import { compact } from "../mask/compact.ts";
import { valibotShape } from "../mask/shape.ts";
import { admitted, attempt, feedback, listed, offered } from "./attempt.ts";
import type { Attempt, Fixed } from "./attempt.ts";
import type { Model } from "./model.ts";
import { estimateTokens, MAX_OUTPUT_TOKENS, toolMessage, userMessage } from "./step.ts";
import type { ToolCall } from "./step.ts";

const LIMITS = { steps: 8, tokens: 100_000, timeMs: 120_000, result: 12_000 };
const MAX_CALLS_PER_STEP = 8;
const MAX_REASON = 600;
const GIVE_UP = {
  name: "give_up",
  description: "Stops when the task cannot be done, or only by guessing.",
  inputSchema: {
    type: "object",
    properties: {
      reason: { type: "string", description: "What stands in the way, and what would help" },
    },
    required: ["reason"],
  },
};

export interface LoopOptions<Output extends v.GenericSchema> {
  model: Model;
  instructions: string;
  /** The only tools that the inner model gets. */
  uses?: Readonly<Record<string, Mask>>;
  output: Output;
  /** A key of `uses`. Its first success is the answer, in place of one that the model writes. */
  endsWith?: string;
  /** Model requests, their tokens in all, the time, and the characters of each tool result. */
  limits?: Partial<typeof LIMITS>;
  /** What the caller can do when a limit is reached. */
  stuck?: string;
}

export interface Task<Answer> {
  /** The inner model's first message. */
  prompt: string;
  /** Arguments that the inner model neither sees nor sets, for each tool that has them. */
  fixed?: Fixed;
  /** Answers with a prompt to send a well-formed answer back. */
  check?: (answer: Answer) => string | undefined;
}

export interface Loop<Answer> {
  /** Spread these into the `uses` of the mask that runs the loop. */
  uses: { model: Model };
  run(
    context: { call: object; note: (prompt: string) => void },
    task: Task<Answer>,
  ): Promise<Answer>;
}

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
    inputSchema: compact(answer.input.json),
  };
  const keys = new Map(Object.entries(uses).map(([key, mask]) => [mask.name, key]));

  const run: Loop<unknown>["run"] = async (context, { prompt, fixed = {}, check }) => {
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
        const done = key === endsWith && tried.output !== undefined;
        if (tried.wrote && !done) changes.push(tried.wrote === "did" ? name : `${name} (perhaps)`);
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
        const room = limits.tokens - tokens - estimateTokens(request);
        if (room <= 0) stop(`${limits.tokens} tokens`);
        const step = await (
          call.model!({
            ...request,
            maxOutputTokens: Math.max(Math.min(room, MAX_OUTPUT_TOKENS), 16),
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
          const result =
            index < MAX_CALLS_PER_STEP
              ? await act(made, step.calls.length === 1)
              : {
                  text: `Not run: make at most ${MAX_CALLS_PER_STEP} calls at a time.`,
                  isError: true,
                };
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
  return { uses: { ...uses, model }, run } as Loop<v.InferInput<Output>>;
}

function checkLoop(
  { uses = {}, endsWith, instructions }: LoopOptions<v.GenericSchema>,
  limits: typeof LIMITS,
): void {
  const refuse = (problem: string): never => invalid("A loop", problem);
  if (!instructions) refuse("`instructions` must say what the inner model is to do.");
  const names = new Set(["finish", GIVE_UP.name]);
  for (const [key, mask] of Object.entries(uses)) {
    if (mask?.kind !== "mask")
      refuse(`\`uses.${key}\` must be a mask, since a model gets no raw operation.`);
    if (mask.confirm)
      refuse(
        `it uses ${mask.name}, which needs approval. Nobody can approve a call inside a loop.`,
      );
    if (key === "model" || names.has(mask.name)) refuse(`the name of \`uses.${key}\` is taken.`);
    names.add(mask.name);
  }
  if (endsWith !== undefined && !(endsWith in uses)) refuse("`endsWith` names nothing in `uses`.");
  for (const [name, limit] of Object.entries(limits)) {
    if (!Number.isFinite(limit) || limit < 1)
      refuse(`\`limits.${name}\` must be a number of at least 1.`);
  }
}
