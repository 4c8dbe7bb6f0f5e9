import type { Call, Label, Mask } from "../mask/types.ts";
import { MaskError } from "../util/errors.ts";
import { conversationOf } from "./conversation.ts";
import { brokenRule } from "./taint-rules.ts";
import type { Seen, TaintPolicy, TaintRule } from "./taint-rules.ts";

function cause({ after }: TaintRule, seen: Seen): string {
  return after.map((label) => `${label} data (from ${seen[label]})`).join(" and ");
}

function closed({ forbid }: TaintRule): string {
  return forbid === "egress" ? "tools that send data out" : `tools labelled ${forbid}`;
}

function withLabels(seen: Seen, labels: readonly Label[], source: string): Seen {
  return { ...Object.fromEntries(labels.map((label) => [label, source])), ...seen };
}

/**
 * Refuses a closed operation, and otherwise records its labels. That happens before it runs, so no
 * result, error or progress message can be released unrecorded.
 */
export async function enterOperation(
  labels: readonly Label[],
  call: Call,
  policy: TaintPolicy,
): Promise<void> {
  const { mode, rules } = policy;
  const source = call.tool!;
  const enforced = mode === "enforce" || (mode === "confirm" && !call.cleared);
  const closable = rules.some(({ forbid }) => labels.includes(forbid));
  if (!closable && labels.every((label) => call.seen && Object.hasOwn(call.seen, label))) return;

  let before: Seen;
  try {
    before = await conversationOf(call).mark(labels, source, enforced ? rules : []);
  } catch (error) {
    // A roll-out must not break callers that send no conversation id yet.
    if (mode !== "observe") throw error;
    call.taint = "untracked";
    return;
  }
  const broken = brokenRule(policy, Object.keys(before), labels);
  if (broken) call.taint = enforced ? "refused" : mode === "observe" ? "would_refuse" : "approved";
  if (broken && enforced) {
    const prompt = `This conversation has read ${cause(broken, before)}, so ${closed(broken)} are closed. Do not retry. Tell the user, who can do it themselves or start a new conversation.`;
    throw new MaskError("tainted", {}, prompt);
  }

  const after = (call.seen = { ...call.seen, ...withLabels(before, labels, source) });
  const holds = (rule: TaintRule, seen: Seen): boolean =>
    rule.after.every((label) => Object.hasOwn(seen, label));
  for (const rule of rules.filter((one) => holds(one, after) && !holds(one, before))) {
    call.taint ??= "closed";
    if (mode === "observe") continue;
    const effect = mode === "enforce" ? "are closed" : "need the user's approval";
    call.notices.push(
      `From now on ${closed(rule)} ${effect}: this conversation has read ${cause(rule, after)}. All other tools still work.`,
    );
  }
}

/** What the conversation has seen so far. */
export function seenSoFar(call: Call): Promise<Seen> {
  return conversationOf(call).mark([], "", []);
}

/** In "confirm" mode, the warning for a mask that may reach a closed operation. */
export async function taintWarning(
  mask: Mask,
  call: Call,
  policy: TaintPolicy,
): Promise<string | undefined> {
  if (!policy.rules.some(({ forbid }) => mask.labels.includes(forbid))) return undefined;
  // A mask with several operations may read before it sends.
  const own = mask.operations.length > 1 ? mask.labels : [];
  const seen = withLabels(await seenSoFar(call), own, mask.name);
  // An approval lifts every rule, so it names every rule.
  const warnings = policy.rules
    .filter((rule) => brokenRule({ rules: [rule] }, Object.keys(seen), mask.labels))
    .map(
      (rule) =>
        `This conversation has read ${cause(rule, seen)}, and ${mask.name} could pass it on.`,
    );
  return warnings.join("\n") || undefined;
}

/** Records labels that come into a call's conversation with text from another one. */
export async function carry(labels: readonly Label[], call: Call): Promise<void> {
  // Reading sends nothing out.
  const read = labels.filter((label) => label !== "egress");
  await enterOperation(read, call, call.slots.taint!);
}
