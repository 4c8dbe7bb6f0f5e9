import { runBody } from "../mask/pipeline.ts";
import type { Arguments, Call, Mask, Step } from "../mask/types.ts";
import { MaskError } from "../util/errors.ts";
import { audienceOf } from "./audience.ts";
import { stepsOf } from "./closed-tools.ts";
import type { PlannedStep } from "./closed-tools.ts";
import { refusal, warning } from "./taint-prompts.ts";
import { brokenRules, isForbiddable, soleAudience, withEntry } from "./taint-rules.ts";
import type { Entry, Taint, TaintPolicy, TaintRule } from "./taint-rules.ts";
import { entryOf, taintSoFar } from "./taint.ts";

/**
 * What taint will do to the outermost mask, before it runs. It throws for a call that a person would
 * approve in vain, and gives the warning that a person must be asked with now. Where only an
 * operation's arguments can tell, it leaves `ask` for that operation to call.
 */
export async function forecast(
  mask: Mask,
  args: Arguments,
  call: Call,
  ask: (warning: string) => Promise<void>,
): Promise<string | undefined> {
  const policy = call.slots.taint;
  if (!policy || !isForbiddable(policy, mask.labels)) return undefined;
  if (policy.mode === "enforce" && mask.confirm) await refuseEarly(mask, args, call, policy);
  if (policy.mode !== "confirm") return undefined;

  const steps = stepsOf(mask);
  const warningFor = async (taint: Taint): Promise<string | undefined> => {
    const entries = await Promise.all(steps.map((step) => fixedEntry(step, call)));
    // A mask with several operations may read before it sends.
    const after = steps.length > 1 ? entries.reduce(withEntry, taint) : taint;
    const broken = entries.flatMap((entry) => brokenRules(policy, after, entry));
    return broken.length > 0 ? warning(mask.name, [...new Set(broken)], after) : undefined;
  };
  const forbiddable = steps.filter(({ labels }) => isForbiddable(policy, labels));
  const waits = steps.length === 1 || forbiddable.every(({ operation }) => operation.audience);
  // A call is asked about once, and a long run has nobody to ask.
  if (!waits || mask.confirm || mask.long) return warningFor(await taintSoFar(call));
  call.askLate = async (taint) => {
    const text = await warningFor(taint ?? (await taintSoFar(call)));
    if (text) await ask(text);
  };
  return undefined;
}

function isComputed({ operation }: PlannedStep): boolean {
  return typeof operation.audience?.of === "function";
}

/** An audience that comes from arguments is not known yet, and so counts as none. */
async function fixedEntry(step: PlannedStep, call: Call): Promise<Entry> {
  const audience = isComputed(step) ? undefined : await audienceOf(step.operation, {}, call);
  return { labels: step.labels, tool: call.tool!, audience };
}

async function refuseEarly(
  mask: Mask,
  args: Arguments,
  call: Call,
  policy: TaintPolicy,
): Promise<void> {
  let taint = await taintSoFar(call);
  const refuseFor = async ([rule]: TaintRule[], entry: Entry): Promise<void> => {
    if (rule) throw await refusal(rule, taint, entry, call);
  };
  const steps = stepsOf(mask);
  // The `run` of a long mask starts the run, so it cannot be rehearsed.
  const unsure = steps.some(isComputed) && soleAudience(taint) && !mask.long;
  const first = unsure && (await firstStep(mask, args, call));
  if (first) {
    const entry = await entryOf(first, call);
    await refuseFor(brokenRules(policy, taint, entry), entry);
    if (steps.length === 1) return;
    taint = withEntry(taint, entry);
  }
  for (const step of steps) {
    const entry = await fixedEntry(step, call);
    if (isComputed(step)) entry.audience = soleAudience(taint);
    await refuseFor(brokenRules(policy, taint, entry), entry);
  }
}

/** Rehearses `run` up to its first operation, which does not run. Nothing is saved. */
async function firstStep(mask: Mask, args: Arguments, call: Call): Promise<Step | undefined> {
  let first: Step | undefined;
  const slots: Call["slots"] = {
    ...call.slots,
    around: undefined,
    save: async () => {},
    async enter(step) {
      first ??= step;
      throw new MaskError("cancelled");
    },
  };
  try {
    // A copy, since `run` may change its input.
    const input = structuredClone(args.input);
    await runBody(mask, { ...args, input }, { ...call, slots, notices: [] });
  } catch {
    // The real run meets any other failure again, and reports it.
  }
  return first;
}
