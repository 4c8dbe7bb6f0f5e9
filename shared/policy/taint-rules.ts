import type { Label, Mask } from "../mask/types.ts";
import { invalid } from "../util/errors.ts";

/** Once a conversation has seen every label of `after`, operations labelled `forbid` are closed. */
export interface TaintRule {
  readonly after: readonly Label[];
  readonly forbid: Label;
}

export interface TaintOptions {
  /** "confirm" asks a person in place of refusing, and "observe" only logs. Default: "enforce". */
  mode?: "enforce" | "confirm" | "observe";
  /** Beside the built-in one: "private" and "untrusted" forbid "egress". */
  rules?: readonly TaintRule[];
}

export type TaintPolicy = Required<TaintOptions>;

/** Each label that a conversation has seen, with the tool that first brought it. */
export type Seen = Record<string, string>;

export interface AudienceId {
  /** A digest of the name, the upstream or realm, and the identity. Only this is compared. */
  key: string;
  /** For people. */
  name: string;
}

/** Where some of a conversation's private data came from. */
export interface Origin {
  tool: string;
  audience?: AudienceId;
}

/** One use of an operation, as a conversation records it. */
export interface Entry extends Origin {
  labels: readonly Label[];
}

export interface Taint {
  seen: Seen;
  /** For each tool, one for each of its first audiences, and one with none for all else. */
  origins: readonly Origin[];
  /** It began with the taint that the caller's chats shared in stored format 1. */
  inherited?: boolean;
}

const BUILT_IN: TaintRule = { after: ["private", "untrusted"], forbid: "egress" };

/** The labels that together let injected text leak data. */
export const TRIFECTA = [...BUILT_IN.after, BUILT_IN.forbid];

// Two already close every audience. The others are only shown to people.
const MAX_AUDIENCES_OF_TOOL = 5;

export function taintPolicy(
  owner: string,
  { mode = "enforce", rules = [] }: TaintOptions = {},
): TaintPolicy {
  if (!["enforce", "confirm", "observe"].includes(mode)) {
    invalid(owner, '`taint.mode` must be "enforce", "confirm" or "observe".');
  }
  if (
    !rules.every(
      ({ after, forbid }) => Array.isArray(after) && after.length > 0 && typeof forbid === "string",
    )
  ) {
    invalid(owner, 'each of `taint.rules` must look like { after: ["pii"], forbid: "egress" }.');
  }
  return { mode, rules: [BUILT_IN, ...rules] };
}

/** A label that no rule names would protect nothing, and is most often a misspelt one. */
export function checkLabels(owner: string, masks: readonly Mask[], options?: TaintOptions): void {
  const { rules } = taintPolicy(owner, options);
  const known = new Set(rules.flatMap(({ after, forbid }) => [...after, forbid]));
  for (const { name, labels } of masks.flatMap((mask) => mask.operations)) {
    const unknown = labels.findIndex((label) => !known.has(label));
    if (unknown < 0) continue;
    invalid(
      owner,
      `${name} has the label ${JSON.stringify(labels[unknown])}, which no rule names. Use ${[...known].map((label) => `"${label}"`).join(", ")}, or add a rule for it to \`taint.rules\`.`,
    );
  }
}

type Rules = Pick<TaintPolicy, "rules">;

/** Only this rule makes an exception for an audience, which says nothing of other labels. */
export function isBuiltIn({ after, forbid }: TaintRule): boolean {
  return forbid === BUILT_IN.forbid && after.join() === BUILT_IN.after.join();
}

export function isForbiddable({ rules }: Rules, labels: readonly Label[]): boolean {
  return rules.some(({ forbid }) => labels.includes(forbid));
}

/** Whether a call of this mask may have to ask a person because of taint. */
export function mayAskForTaint({ labels }: Mask, policy?: TaintPolicy): boolean {
  return policy?.mode === "confirm" && isForbiddable(policy, labels);
}

export function holds({ after }: TaintRule, { seen }: Taint): boolean {
  return after.every((label) => Object.hasOwn(seen, label));
}

/** The audience that all the private data has, if there is one. */
export function soleAudience({ origins }: Taint): AudienceId | undefined {
  const first = origins[0]?.audience;
  return origins.every(({ audience }) => audience?.key === first?.key) ? first : undefined;
}

export function brokenRules(
  { rules }: Rules,
  taint: Taint,
  { labels, audience }: Omit<Entry, "tool">,
): TaintRule[] {
  const goesBack = audience !== undefined && audience.key === soleAudience(taint)?.key;
  return rules.filter(
    (rule) => labels.includes(rule.forbid) && holds(rule, taint) && !(goesBack && isBuiltIn(rule)),
  );
}

/** No tool is left out, or a model could hide its worst read from the person behind harmless ones. */
function withOrigin(origins: readonly Origin[], { tool, audience }: Origin): readonly Origin[] {
  const own = origins.filter((one) => one.tool === tool);
  if (own.some((one) => one.audience?.key === audience?.key)) return origins;
  const isFull = audience && own.filter((one) => one.audience).length >= MAX_AUDIENCES_OF_TOOL;
  return isFull ? withOrigin(origins, { tool }) : [...origins, { tool, audience }];
}

/** The same object if the entry adds nothing. */
export function withEntry(taint: Taint, entry: Entry): Taint {
  const fresh = entry.labels.filter((label) => !Object.hasOwn(taint.seen, label));
  const origins = entry.labels.includes("private")
    ? withOrigin(taint.origins, entry)
    : taint.origins;
  if (fresh.length === 0 && origins === taint.origins) return taint;
  const added = Object.fromEntries(fresh.map((label) => [label, entry.tool]));
  return { ...taint, seen: { ...taint.seen, ...added }, origins };
}

/** All that any of them has. Private data that was stored with no origin has no audience. */
export function merged(...all: Partial<Taint>[]): Taint {
  const origins = all.flatMap(
    ({ seen, origins }) => origins ?? (seen?.private === undefined ? [] : { tool: seen.private }),
  );
  return {
    seen: all.reduce<Seen>((first, { seen }) => ({ ...first, ...seen, ...first }), {}),
    origins: origins.reduce(withOrigin, []),
  };
}
