import { repair } from "../schema/repair.ts";
import { valueOrThrow } from "../schema/shape.ts";
import type { Problem } from "../schema/shape.ts";
import { MaskError, toMaskError } from "../util/errors.ts";
import { excerpt, redact, redactError } from "../util/redact.ts";
import { admit } from "./admit.ts";
import { inputError } from "./input-error.ts";
import { systemValues } from "./operation.ts";
import { promptText, reword } from "./prompts.ts";
import type {
  AnyCalls,
  Arguments,
  Call,
  Label,
  Mask,
  Operation,
  Prompts,
  RunContext,
  Saved,
  Use,
} from "./types.ts";

export const UNCERTAIN =
  "The change may have taken effect, in whole or in part. Check before you repeat it.";

// For the id that ends an error.
const REF_ROOM = 20;

export interface Outcome {
  output: unknown;
  notes: string[];
  /** The fields that the model has asked for, beside those that are sent unasked. */
  fields?: string[];
}

/** A running mask, as its uses see it. */
interface Frame {
  args: Arguments;
  notes: string[];
  /** The labels that it and the masks around it have dropped. */
  dropped: readonly Label[];
  /** For the paged mask that this one narrows. */
  pageLimit?: number;
}

/**
 * The outermost call, with arguments as a model or a host wrote them. With `pageLimit`, it repeats
 * a read that was already allowed, for fewer rows. Pass what it throws to `callFailure`.
 */
export async function runCall(
  mask: Mask,
  args: unknown,
  call: Call,
  pageLimit?: number,
): Promise<Outcome> {
  call.tool = mask.name;
  admit(mask, call);
  if (mask.stateful) await call.slots.load?.(mask, call);
  const { value, problems } = repair(args ?? {}, mask.input.json);
  const { output, notes: own } = await runMask(mask, value, call, problems, undefined, pageLimit);
  const notes = own
    .concat(call.notices)
    .filter((note, at, all) => note && all.indexOf(note) === at);
  const fields = askedFields(mask, value);
  // Again, since `run` may have read a secret from a system argument, a stream or a callback.
  return redact({ output, notes, ...(fields && { fields }) }, call.secrets);
}

/** The fields that valid arguments ask for. */
export function askedFields({ onRequest }: Mask, args: unknown): string[] | undefined {
  return onRequest && (args as Record<string, string[]>)[onRequest.argument];
}

/** The error of a whole call. Its prompt is cut to `limit`, and the warnings after it never are. */
export function callFailure(thrown: unknown, call: Call, limit = Infinity): MaskError {
  const { kind, facts, message } = redactError(thrown, call.secrets);
  const uncertain = call.writes > 0;
  const warnings = [...(uncertain ? [UNCERTAIN] : []), ...new Set(call.notices)];
  const room = Math.max(limit - warnings.join(" ").length - REF_ROOM, limit / 2);
  const prompt = [excerpt(message, call.secrets, room), ...warnings].join(" ");
  return new MaskError(kind, { ...facts, uncertain }, prompt);
}

async function runMask(
  mask: Mask,
  given: unknown,
  call: Call,
  known: Problem[],
  outer?: Frame,
  pageLimit = outer?.pageLimit,
): Promise<Outcome> {
  const args = await checkedArguments(mask, given, call, known, pageLimit);
  // Only here, since the client's retry starts the outermost `run` again.
  if (!outer && !pageLimit && call.slots.approve) await call.slots.approve(mask, args, call);
  return runBody(mask, args, call, outer?.dropped, mask.paged?.limit ? undefined : pageLimit);
}

/** Throws unless the input is valid and the guards let it through. */
export async function checkedArguments(
  mask: Mask,
  given: unknown,
  call: Call,
  known: Problem[] = [],
  pageLimit?: number,
): Promise<Arguments> {
  const system = systemValues(mask.system, call);
  const { value: input, problems } = mask.input.check(given);
  if (problems || known.length > 0) throw inputError(mask, [...known, ...(problems ?? [])]);

  const sizeName = mask.paged?.limit;
  if (sizeName) call.pageSize ??= (input as Record<string, number>)[sizeName];
  const limit = pageLimit && sizeName;
  const args: Arguments = {
    input: limit ? { ...(input as object), [limit]: pageLimit } : input,
    system,
  };
  for (const guard of pageLimit ? [] : (mask.guards ?? [])) {
    if (guard.withCall && call.dry) continue;
    const refusal: unknown = await (guard.withCall ? guard.withCall(call, mask) : guard(args));
    // Only `undefined` lets a call through, so a guard that returns `false` cannot fail open.
    if (typeof refusal === "string" && refusal) throw new MaskError("refused", {}, refusal);
    if (refusal !== undefined) throw new MaskError("refused");
  }
  return args;
}

/** A mask's `run`, with arguments that have passed its checks. */
export async function runBody(
  mask: Mask,
  args: Arguments,
  call: Call,
  inherited: readonly Label[] = [],
  pageLimit?: number,
): Promise<Outcome> {
  const notes: string[] = [];
  const frame: Frame = {
    args,
    notes,
    dropped: mask.drop ? [...inherited, ...Object.keys(mask.drop)] : inherited,
    pageLimit,
  };
  const calls: AnyCalls = {};
  for (const name in mask.uses)
    calls[name] = (value = {}) => runUse(mask.uses[name]!, value, call, frame, mask.errors?.[name]);
  let saves: Map<Saved, unknown> | undefined;
  const save: RunContext["save"] = {};
  for (const name in mask.saves) {
    save[name] = (value) => void (saves ??= new Map()).set(mask.saves![name]!, value);
  }
  const note = (prompt: string): void => void notes.push(prompt);
  const returned = await mask.run({ ...args, call: calls, note, save }, { call, notes });
  const output = valueOrThrow(
    mask.output.check(returned),
    "internal",
    `The output of ${mask.name}`,
  );
  if (saves) await call.slots.save!(saves, call);
  return { output, notes };
}

async function runUse(
  use: Use,
  input: unknown,
  call: Call,
  frame: Frame,
  prompts?: Prompts,
): Promise<unknown> {
  try {
    if (use.kind === "operation") {
      const { around } = call.slots;
      const run = (): Promise<unknown> => runOperation(use, input, call, frame);
      return await (around ? around(use, input, call, run) : run());
    }
    const { output, notes } = await runMask(use, input, call, [], frame);
    if (notes.length > 0) {
      frame.notes.push(
        ...(prompts?.note === undefined ? notes : [promptText(prompts.note, frame.args)]),
      );
    }
    return output;
  } catch (thrown) {
    const error = toMaskError(thrown);
    call.detail = error.facts.detail ?? call.detail;
    throw reword(error, prompts, frame.args);
  }
}

function runOperation(
  operation: Operation,
  input: unknown,
  call: Call,
  { dropped }: Frame,
): Promise<unknown> {
  const { enter } = call.slots;
  if (!enter) return invokeOperation(operation, input, call);
  const labels = operation.labels.filter((label) => !dropped.includes(label));
  return enter({ operation, input, labels }, call, () => invokeOperation(operation, input, call));
}

async function invokeOperation(operation: Operation, input: unknown, call: Call): Promise<unknown> {
  const { invoke } = call.slots;
  if (call.signal?.aborted && !operation.cleansUp) throw new MaskError("cancelled");
  const writes = operation.effect === "write" ? 1 : 0;
  call.operations += 1;
  call.writes += writes;
  try {
    const answer = invoke ? invoke(operation, input, call) : operation.invoke(input as never, call);
    // Redacted here, so that `run` never holds a secret, even one that the upstream echoes.
    return redact(await answer, call.secrets);
  } catch (error) {
    if (error instanceof MaskError && !error.facts.uncertain) call.writes -= writes;
    throw redactError(error, call.secrets);
  }
}
