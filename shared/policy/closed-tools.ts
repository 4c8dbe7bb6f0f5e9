import type { Label, Mask, Step } from "../mask/types.ts";
import { brokenRules, isForbiddable, soleAudience } from "./taint-rules.ts";
import type { Taint, TaintPolicy } from "./taint-rules.ts";

/** An operation that a mask may call, before its input is known. */
export type PlannedStep = Omit<Step, "input">;

/** Each operation under a mask, with the labels that no mask around it has dropped. */
export function stepsOf(mask: Mask, dropped: readonly Label[] = []): PlannedStep[] {
  const gone = [...dropped, ...Object.keys(mask.drop ?? {})];
  return Object.values(mask.uses).flatMap((use) =>
    use.kind === "mask"
      ? stepsOf(use, gone)
      : { operation: use, labels: use.labels.filter((label) => !gone.includes(label)) },
  );
}

/** Whether a mask has an operation that is closed whatever its arguments are. */
export function isClosed(policy: TaintPolicy, taint: Taint, mask: Mask): boolean {
  if (!isForbiddable(policy, mask.labels)) return false;
  return stepsOf(mask).some(({ operation, labels }) => {
    const audience = operation.audience && soleAudience(taint);
    return brokenRules(policy, taint, { labels, audience }).length > 0;
  });
}
