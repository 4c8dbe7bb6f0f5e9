import type { Call, Label, Step } from "../mask/types.ts";
import { audienceOf } from "./audience.ts";
import { conversationOf } from "./conversation.ts";
import { notice, refusal } from "./taint-prompts.ts";
import { brokenRules, holds, isForbiddable, merged, withEntry } from "./taint-rules.ts";
import type { Entry, Origin, Taint, TaintRule } from "./taint-rules.ts";

/** The taint of text that is kept for later, or goes to another conversation. */
export interface Carried {
  labels: readonly Label[];
  origins?: readonly Origin[];
}

interface Closed {
  rule: TaintRule;
  taint: Taint;
}

/**
 * Runs an operation unless it is closed, and records its labels. A plain read runs while they are
 * being stored, and its result, error and progress wait for that.
 */
export async function runTracked(
  step: Step,
  call: Call,
  run: () => Promise<unknown>,
): Promise<unknown> {
  const policy = call.slots.taint!;
  const { operation, labels } = step;
  // Raw bodies are collected as they arrive, and are sent even with an error.
  if (operation.effect === "write" || isForbiddable(policy, labels) || call.raw) {
    await admit(step, call);
    return run();
  }
  if (labels.length === 0) return run();
  // A call that belongs to no conversation is refused before it reads.
  if (policy.mode !== "observe") conversationOf(call);
  const stored = entryOf(step, call).then((entry) => record(entry, call));
  holdProgress(call, stored);
  const answer = run();
  answer.catch(() => {});
  await stored;
  return answer;
}

function holdProgress(call: Call, stored: Promise<unknown>): void {
  const { progress, storing } = call;
  if (!progress) return;
  call.storing = Promise.all([storing, stored]).then(
    ([earlier = true]) => earlier,
    () => false,
  );
  if (!storing) call.progress = (step) => void call.storing!.then((ok) => ok && progress(step));
}

async function admit(step: Step, call: Call): Promise<void> {
  const entry = await entryOf(step, call);
  const writes = step.operation.effect === "write";
  let closed = await record(entry, call);
  // An approved call may start again, so its first write may be the last moment to ask. One that
  // no rule can close says nothing of the operations after it.
  const unsure = writes && !call.wrote && !isForbiddable(call.slots.taint!, step.labels);
  const canAsk = call.askLate && !(call.wrote && call.restarts);
  if (canAsk && (closed || unsure)) call.asked ??= call.askLate!(closed?.taint);
  if (call.asked) await call.asked;
  if (closed && call.cleared) closed = await record(entry, call);
  if (closed) throw await refusal(closed.rule, closed.taint, entry, call);
  call.wrote ||= writes;
}

export async function entryOf({ operation, input, labels }: Step, call: Call): Promise<Entry> {
  return { labels, tool: call.tool!, audience: await audienceOf(operation, input, call) };
}

/** Adds an entry to the conversation's taint, unless a rule closes it. */
async function record(entry: Entry, call: Call): Promise<Closed | undefined> {
  const policy = call.slots.taint!;
  const { mode, rules } = policy;
  const enforced = mode === "enforce" || (mode === "confirm" && !call.cleared);
  const known = merged(call);
  if (!isForbiddable(policy, entry.labels) && withEntry(known, entry) === known) return undefined;

  let before: Taint;
  try {
    before = await conversationOf(call).enter(entry, enforced ? rules : []);
  } catch (error) {
    // A roll-out must not break callers that send no conversation id yet.
    if (mode !== "observe") throw error;
    call.taint = "untracked";
    return undefined;
  }
  const [rule] = brokenRules(policy, before, entry);
  if (rule && enforced) return { rule, taint: before };
  if (rule) call.taint = mode === "observe" ? "would_refuse" : "approved";

  const after = withEntry(before, entry);
  Object.assign(call, merged(call, after));
  if (after === before) return undefined;
  const text = notice(before, after, call);
  if (text || rules.some((one) => holds(one, after) && !holds(one, before)))
    call.taint ??= "closed";
  if (text && mode !== "observe") call.notices.push(text);
  return undefined;
}

export function taintSoFar(call: Call): Promise<Taint> {
  return conversationOf(call).enter({ labels: [], tool: "" }, []);
}

export function carried(from: Partial<Taint>): Carried {
  const { seen, origins } = merged(from);
  return { labels: Object.keys(seen), origins };
}

/** What reading the text adds to a conversation. Format 1 kept no origins. */
function entriesOf({ labels, origins = [] }: Carried, tool: string): Entry[] {
  const sources = labels.includes("private") ? origins : [];
  // Reading sends nothing out.
  const left = sources.length > 0 ? ["egress", "private"] : ["egress"];
  const own = { labels: labels.filter((label) => !left.includes(label)), tool };
  return [own, ...sources.map((origin) => ({ ...origin, labels: ["private"] }))];
}

/** Records the taint of text that comes into a call's conversation. */
export async function carry(text: Carried, call: Call): Promise<void> {
  for (const entry of entriesOf(text, call.tool!)) {
    const closed = await record(entry, call);
    if (closed) throw await refusal(closed.rule, closed.taint, entry, call);
  }
}

/** Whether the person who approved a call was warned of all that this text may hold. */
export function wasWarnedOf(text: Carried, call: Call): boolean {
  const warned = merged(call.cleared ?? {});
  // A tool that was named with no audience stands for all that it reads.
  const named = ({ tool }: Entry): boolean =>
    warned.origins.some((one) => one.tool === tool && !one.audience);
  return entriesOf(text, "").every((entry) => withEntry(warned, entry) === warned || named(entry));
}
