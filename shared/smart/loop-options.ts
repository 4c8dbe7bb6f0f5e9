import type * as v from "valibot";
import type { Mask } from "../mask/types.ts";
import type { Model } from "../upstreams/model/model.ts";
import { MAX_OUTPUT_TOKENS } from "../upstreams/model/step.ts";
import { invalid } from "../util/errors.ts";
import type { Fixed } from "./attempt.ts";

export const LIMITS = {
  /** Model requests. */
  steps: 8,
  /** In and out, over all requests. */
  tokens: 100_000,
  /** Out, in one request. */
  outputTokens: MAX_OUTPUT_TOKENS,
  timeMs: 120_000,
  /** The characters of one tool result. */
  result: 12_000,
};

export const GIVE_UP = {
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

export function checkLoop(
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
