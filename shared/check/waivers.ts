import { found } from "./finding.ts";
import type { Finding } from "./finding.ts";
import type { Waiver } from "./policy.ts";

const SCOPE = ["worker", "agent", "tool", "argument"] as const;

function covers(waiver: Waiver, finding: Finding): boolean {
  return (
    waiver.rule === finding.rule &&
    SCOPE.every((key) => waiver[key] === undefined || waiver[key] === finding[key])
  );
}

/** Marks the findings that a waiver covers, and adds one for each waiver that covers none. */
export function applyWaivers(findings: Finding[], waivers: readonly Waiver[]): Finding[] {
  const marked = findings.map((finding) => {
    const waiver = waivers.find((one) => covers(one, finding));
    return waiver ? { ...finding, waived: waiver.reason } : finding;
  });
  const unused = waivers
    .filter((waiver) => !findings.some((finding) => covers(waiver, finding)))
    .map((waiver) => {
      const scope = SCOPE.flatMap((key) => waiver[key] ?? []).join("/");
      const message = `The waiver of ${waiver.rule} for ${scope} covers no finding.`;
      return found("stale-setting", message, "Remove it, or correct its names.");
    });
  return [...marked, ...unused];
}
