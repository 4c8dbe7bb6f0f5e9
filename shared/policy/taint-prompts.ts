import { hasScopes } from "../mask/admit.ts";
import type { Call, Label, Mask } from "../mask/types.ts";
import { MaskError } from "../util/errors.ts";
import { isClosed, stepsOf } from "./closed-tools.ts";
import { isRemoteHost } from "./conversation.ts";
import { holds, isBuiltIn, soleAudience } from "./taint-rules.ts";
import type { Entry, Origin, Taint, TaintPolicy, TaintRule } from "./taint-rules.ts";

// A model is told tools and never audiences, whose names may hold system values.

const MAX_NAMES = 6;

function joined(names: readonly string[], word = "and"): string {
  return names.length > 1 ? `${names.slice(0, -1).join(", ")} ${word} ${names.at(-1)}` : names[0]!;
}

function listed(all: readonly string[], word?: string): string {
  const names = [...new Set(all)];
  if (names.length > MAX_NAMES) names.splice(MAX_NAMES - 1, Infinity, "others");
  return joined(names, word);
}

/** For people: each tool that brought private data, with its audiences if it has any. */
export function byTool(
  origins: readonly { tool: string; audience?: string }[],
): [tool: string, audiences?: string][] {
  return [...new Set(origins.map(({ tool }) => tool))].map((tool) => {
    const own = origins.filter((one) => one.tool === tool);
    const names = own.flatMap(({ audience }) => (audience ? JSON.stringify(audience) : []));
    if (names.length === 0) return [tool];
    return [tool, joined(names.length < own.length ? [...names, "more"] : names)];
  });
}

function effect({ mode }: TaintPolicy, tools: readonly string[]): string {
  const is = tools.length > 1 ? "are" : "is";
  return `${listed(tools)} ${mode === "enforce" ? `${is} refused` : "will ask the user first"}`;
}

/** `sources` are those of the private data. */
function cause({ after }: TaintRule, { seen }: Taint, sources: string): string {
  const from = (label: Label): string => (label === "private" ? sources : seen[label]!);
  return after.map((label) => `${label} data (from ${from(label)})`).join(" and ");
}

const toolsOf = (origins: readonly Origin[]): string => listed(origins.map(({ tool }) => tool));

function closedTools(taint: Taint, { slots, caller }: Call): string[] {
  return slots
    .served!.filter((mask) => hasScopes(mask, caller) && isClosed(slots.taint!, taint, mask))
    .map(({ name }) => name);
}

/** For the model, when what a call has read closes something. */
export function notice(before: Taint, after: Taint, call: Call): string | undefined {
  const policy = call.slots.taint!;
  const closing = (taint: Taint): TaintRule[] =>
    policy.rules.filter((rule) => holds(rule, taint) && !(isBuiltIn(rule) && soleAudience(taint)));
  const [earlier, closed] = [closedTools(before, call), closedTools(after, call)];
  const fresh = closing(after).find((rule) => !closing(before).includes(rule));
  if (closed.length > earlier.length) {
    const rule = fresh ?? policy.rules[0]!;
    return `From now on ${effect(policy, closed)}: this conversation has read ${cause(rule, after, toolsOf(after.origins))}. Every other tool still works.`;
  }
  if (!fresh || closed.length > 0) return undefined;
  return "Every tool of this server still works. Tools of other servers that send data outside may now be refused.";
}

/** For the person. An approval lifts every rule, so it names every rule. */
export function warning(tool: string, rules: readonly TaintRule[], taint: Taint): string {
  const named = taint.origins.map(({ tool, audience }) => ({ tool, audience: audience?.name }));
  const sources = byTool(named)
    .map((parts) => parts.join(" for "))
    .join("; ");
  return rules
    .map(
      (rule) =>
        `This conversation has read ${cause(rule, taint, sources)}, and ${tool} could pass it on.`,
    )
    .join("\n");
}

export async function refusal(
  rule: TaintRule,
  taint: Taint,
  { tool, audience }: Entry,
  call: Call,
): Promise<MaskError> {
  call.taint = "refused";
  const target = isBuiltIn(rule) ? audience : undefined;
  const foreign = taint.origins.filter((one) => !target || one.audience?.key !== target.key);
  const read = `This conversation has read ${cause(rule, taint, toolsOf(foreign))}, so ${tool} is refused`;
  const why = target ? ": it can send private data only back to where it came from" : "";
  if (call.slots.taint!.mode === "confirm") {
    const prompt = `${read}${why}. The user cannot be asked halfway through this call. Do not repeat it, since its earlier steps would run again. Make a call that does only what is left, or else tell the user what is left.`;
    return new MaskError("tainted", {}, prompt);
  }
  const others = closedTools(taint, call).filter((name) => name !== tool);
  const works = `Every other tool still works${others.length > 0 ? `, except ${listed(others)}` : ""}.`;
  const prompt = `${read}${why}. Do not retry. ${works} Tell the user, who can do it themselves or ${await wayOut(taint, call)}`;
  return new MaskError("tainted", {}, prompt);
}

async function wayOut({ inherited }: Taint, call: Call): Promise<string> {
  const link = await call.link?.(call);
  const afresh =
    link && (isRemoteHost(call) ? "have the operator reset the conversation" : "start afresh");
  if (call.slots.state!.isOneChat(call) && !inherited)
    return `start a new chat.${link ? ` They can also ${afresh} at ${link} which shows what was read.` : ""}`;
  const reset = link ? `${afresh} at ${link}` : "have `toolmask conversation reset` run";
  return `${reset} and then open a new chat. A new chat alone changes nothing.`;
}

/** For a server's instructions: which reads close which tools. */
export function outlook(policy: TaintPolicy, served: readonly Mask[]): string {
  if (policy.mode === "observe") return "";
  // Every caller gets these words, and a tool that needs a scope does not exist for some.
  const masks = served.filter(({ scopes }) => scopes.length === 0);
  const having = (label: Label): Mask[] => masks.filter(({ labels }) => labels.includes(label));
  const names = (some: Mask[]): string[] => some.map(({ name }) => name);
  const lines = policy.rules.flatMap((rule) => {
    const keepsToAudience = (mask: Mask): boolean =>
      isBuiltIn(rule) &&
      stepsOf(mask).every((step) => step.operation.audience || !step.labels.includes("egress"));
    const kept = names(having(rule.forbid).filter(keepsToAudience));
    const closed = names(having(rule.forbid)).filter((name) => !kept.includes(name));
    const stays =
      policy.mode === "enforce"
        ? ["still works", "still work"]
        : ["needs no approval", "need no approval"];
    const effects = [
      closed.length > 0 && effect(policy, closed),
      kept.length > 0 &&
        `${listed(kept)} ${stays[kept.length > 1 ? 1 : 0]} if you read and write in one place only`,
    ].filter(Boolean);
    if (effects.length === 0) return [];
    // A label adds nothing to another that only comes with it.
    const needed = rule.after.filter(
      (label, at) =>
        !rule.after.slice(at + 1).some((later) => {
          const sources = having(later);
          return sources.length > 0 && sources.every(({ labels }) => labels.includes(label));
        }),
    );
    const reads = needed.every((label) => having(label).length > 0)
      ? needed.map((label) => listed(names(having(label)), "or")).join(", together with ")
      : `reading ${listed(rule.after)} data, on this server or another`;
    return `After ${reads}: ${effects.join("; ")}.`;
  });
  return lines.join(" ");
}
