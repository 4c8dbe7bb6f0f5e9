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
  return { mode, rules: [{ after: ["private", "untrusted"], forbid: "egress" }, ...rules] };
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

export function brokenRule(
  { rules }: Pick<TaintPolicy, "rules">,
  seen: readonly Label[],
  labels: readonly Label[],
): TaintRule | undefined {
  return rules.find(
    ({ after, forbid }) => labels.includes(forbid) && after.every((label) => seen.includes(label)),
  );
}
