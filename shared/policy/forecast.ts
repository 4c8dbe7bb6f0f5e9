import { runBody } from "../mask/pipeline.ts";
import type { Arguments, Call, Mask, Operation, Step } from "../mask/types.ts";
import { MaskError } from "../util/errors.ts";
import { audienceOf } from "./audience.ts";
import { stepsOf } from "./closed-tools.ts";
import type { PlannedStep } from "./closed-tools.ts";
import { refusal, warning } from "./taint-prompts.ts";
import { brokenRules, isForbiddable, soleAudience, withEntry } from "./taint-rules.ts";
import type { Entry, Taint } from "./taint-rules.ts";
import { entryOf, taintSoFar } from "./taint.ts";

/** What a person is told before they approve in spite of `taint`. */
export interface Warning {
  text: string;
  taint: Taint;
}

/**
 * What taint will do to the outermost mask, before it runs. It throws for a call that a person would
 * approve in vain, and gives the warning that a person must be asked with now. Where only an
 * operation's arguments can tell, it leaves `ask` for that operation to call.
 */
export async function forecast(
  mask: Mask,
  args: Arguments,
  call: Call,
  ask: (warning: Warning) => Promise<void>,
): Promise<Warning | undefined> {
  const policy = call.slots.taint;
  if (!policy || !isForbiddable(policy, mask.labels)) return undefined;
  if (policy.mode === "observe") return undefined;

  const steps = stepsOf(mask);
  const warningFor = async (before: Taint): Promise<Warning | undefined> => {
    const entries = await Promise.all(steps.map((step) => fixedEntry(step, call)));
    // A mask with several operations may read before it sends.
    const taint = steps.length > 1 ? entries.reduce(withEntry, before) : before;
    const broken = [...new Set(entries.flatMap((entry) => brokenRules(policy, taint, entry)))];
    return broken.length > 0 ? { text: warning(mask.name, broken, taint), taint } : undefined;
  };
  if (policy.mode === "enforce") return refuseEarly(mask, args, call, warningFor);

  const forbiddable = steps.filter(({ labels }) => isForbiddable(policy, labels));
  const waits = steps.length === 1 || forbiddable.every(({ operation }) => operation.audience);
  // A call is asked about once, and a long run has nobody to ask.
  if (!waits || mask.confirm || mask.long) return warningFor(await taintSoFar(call));
  call.askLate = async (taint) => {
    const needed = await warningFor(taint ?? (await taintSoFar(call)));
    if (needed) await ask(needed);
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

/** No approval lifts `enforce`, since whoever is asked may be the outsider. */
async function refuseEarly(
  mask: Mask,
  args: Arguments,
  call: Call,
  atWorst: (taint: Taint) => Promise<Warning | undefined>,
): Promise<undefined> {
  const steps = stepsOf(mask);
  const taint = await taintSoFar(call);
  await refuseClosed(steps, taint, call);
  // The `run` of a long mask starts the run, so it cannot be rehearsed.
  if (mask.long || !(await atWorst(taint))) return;
  const first = await firstStep(mask, args, call);
  if (!first) return;
  const entry = await entryOf(first, call);
  await refuseBroken(entry, taint, call);
  const later = steps.filter(({ operation }) => operation !== first.operation);
  await refuseClosed(later, withEntry(taint, entry), call);
}

async function refuseBroken(entry: Entry, taint: Taint, call: Call): Promise<void> {
  const [rule] = brokenRules(call.slots.taint!, taint, entry);
  if (rule) throw await refusal(rule, taint, entry, call);
}

/** Throws if one of the steps is closed whatever its arguments are. */
async function refuseClosed(steps: PlannedStep[], taint: Taint, call: Call): Promise<void> {
  for (const step of steps) {
    const entry = await fixedEntry(step, call);
    if (isComputed(step)) entry.audience = soleAudience(taint);
    await refuseBroken(entry, taint, call);
  }
}

/** A read that reveals nothing, sends nothing and would give the same answer again. */
function isLookup({ effect, labels, generates }: Operation): boolean {
  return effect === "read" && labels.length === 0 && !generates;
}

/** Rehearses `run` up to its first operation that is no lookup, which does not run. Nothing is kept. */
async function firstStep(mask: Mask, args: Arguments, call: Call): Promise<Step | undefined> {
  let first: Step | undefined;
  const slots: Call["slots"] = {
    ...call.slots,
    around: undefined,
    save: async () => {},
    async enter(step, _, run) {
      if (!first && isLookup(step.operation)) return run();
      first ??= step;
      throw new MaskError("cancelled");
    },
  };
  try {
    // A copy, since `run` may change its input.
    const input = structuredClone(args.input);
    await runBody(
      mask,
      { ...args, input },
      { ...call, slots, notices: [], progress: undefined, dry: true },
    );
  } catch {
    // The real run meets any other failure again, and reports it.
  }
  return first;
}
