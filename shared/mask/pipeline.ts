import type { Call } from "./call.ts";
import { MaskError, toMaskError } from "./errors.ts";
import { inputError } from "./input-error.ts";
import type { AnyCalls, Arguments, Mask, Prompts, Use } from "./mask.ts";
import { systemValue, systemValues } from "./operation.ts";
import type { Operation } from "./operation.ts";
import { promptText, reword } from "./prompts.ts";
import { addSecret, redact } from "./redact.ts";
import { repair } from "./repair.ts";
import { trusted } from "./shape.ts";
import type { Problem } from "./shape.ts";

const UNCERTAIN =
  "The change may have taken effect, in whole or in part. Check before you repeat it.";

export interface Outcome {
  output: unknown;
  notes: string[];
}

/**
 * Settles all that the request must supply, at any depth, so that a composed mask cannot stop for
 * a missing header after it has written.
 */
export function admit(mask: Mask, call: Call): void {
  let missing: MaskError[] | undefined;
  for (const [, arg] of mask.systemArgs) {
    try {
      if (arg.header || arg.claim) systemValue(arg, call);
    } catch (error) {
      if (!(error instanceof MaskError) || error.kind !== "system") throw error;
      (missing ??= []).push(error);
    }
  }
  if (missing) {
    throw new MaskError("system", {}, [...new Set(missing.map((one) => one.message))].join("\n"));
  }
}

/** The outermost call, with arguments as a model or a host wrote them. */
export async function runCall(mask: Mask, args: unknown, call: Call): Promise<Outcome> {
  try {
    admit(mask, call);
    const { value, problems } = repair(args ?? {}, mask.input.json);
    const outcome = await runMask(mask, value, call, problems);
    outcome.notes.push(...call.notices);
    return outcome;
  } catch (thrown) {
    const error = toMaskError(thrown);
    const uncertain = call.writes > 0;
    const prompt = [error.message, ...(uncertain ? [UNCERTAIN] : []), ...new Set(call.notices)];
    throw new MaskError(error.kind, { ...error.facts, uncertain }, prompt.join(" "));
  }
}

async function runMask(mask: Mask, given: unknown, call: Call, known: Problem[]): Promise<Outcome> {
  const system = systemValues(mask.system, call);
  const { value: input, problems } = mask.input.check(given);
  if (problems || known.length > 0) throw inputError(mask, [...known, ...(problems ?? [])]);

  const args: Arguments = { input, system };
  for (const guard of mask.guards ?? []) {
    const refusal: unknown = await guard(args);
    // Only `undefined` lets a call through, so a guard that returns `false` cannot fail open.
    if (typeof refusal === "string" && refusal) throw new MaskError("refused", {}, refusal);
    if (refusal !== undefined) throw new MaskError("refused");
  }

  const notes: string[] = [];
  const calls: AnyCalls = {};
  for (const name in mask.uses) {
    const prompts = mask.errors?.[name];
    calls[name] = (value = {}) => runUse(mask.uses[name]!, value, call, { args, prompts, notes });
  }
  const note = (prompt: string): void => void notes.push(prompt);
  const returned = await mask.run({ input, system, call: calls, note });
  return {
    output: trusted(mask.output.check(returned), "internal", `The output of ${mask.name}`),
    notes,
  };
}

interface Outer {
  args: Arguments;
  prompts: Prompts | undefined;
  notes: string[];
}

async function runUse(use: Use, input: unknown, call: Call, outer: Outer): Promise<unknown> {
  const { args, prompts } = outer;
  try {
    if (use.kind === "operation") return await runOperation(use, input, call);
    const { output, notes } = await runMask(use, input, call, []);
    if (notes.length > 0) {
      outer.notes.push(...(prompts?.note === undefined ? notes : [promptText(prompts.note, args)]));
    }
    return output;
  } catch (thrown) {
    const error = toMaskError(thrown);
    call.detail = error.facts.detail ?? call.detail;
    throw reword(error, prompts, args);
  }
}

async function runOperation(operation: Operation, input: unknown, call: Call): Promise<unknown> {
  if (call.signal?.aborted) throw new MaskError("cancelled");
  for (const need of operation.needs) {
    const value = need.kind === "secret" && call.env[need.name];
    if (typeof value === "string") addSecret(call.secrets, value.trim());
  }
  const writes = operation.effect === "write" ? 1 : 0;
  call.operations += 1;
  call.writes += writes;
  try {
    // Redacted here, so that `run` never holds a secret, even one that the upstream echoes.
    return redact(await operation.invoke(input as never, call), call.secrets);
  } catch (error) {
    if (error instanceof MaskError && !error.facts.uncertain) call.writes -= writes;
    throw error;
  }
}
