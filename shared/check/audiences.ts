import type { Audience, Operation } from "../mask/types.ts";
import { stepsOf } from "../policy/closed-tools.ts";
import { found } from "./finding.ts";
import type { CheckedToolset, Finding } from "./finding.ts";

/** Only names can be compared here. Addresses and accounts are known when a call runs. */
function mayMatch(one: Operation, other: Operation): boolean {
  const [first, second] = [one.audience, other.audience];
  if (!first || !second || first.realm !== second.realm) return false;
  if (first.realm === undefined && one.upstream !== other.upstream) return false;
  return [first, second].some(({ of }) => typeof of !== "string") || first.of === second.of;
}

/** For a review's digest. A function's text changes with the bundler, so it does not count. */
export function declaredAudience({ of, realm }: Audience): object {
  return { audience: typeof of === "string" ? of : null, realm };
}

/** The audiences of `egress` operations that cannot keep them open. */
export function audienceFindings(toolsets: readonly CheckedToolset[]): Finding[] {
  const reads = toolsets
    .flatMap(({ masks = [] }) => masks.flatMap((mask) => stepsOf(mask)))
    .filter(({ labels }) => labels.includes("private") && !labels.includes("egress"));
  return toolsets.flatMap(({ name: worker, masks = [] }) =>
    masks.flatMap((mask) => {
      const steps = stepsOf(mask);
      const place = { worker, tool: mask.name };
      return steps.flatMap(({ operation, labels }) => {
        if (!operation.audience || !labels.includes("egress")) return [];
        const stray = steps.find(
          (step) => step.labels.includes("private") && !mayMatch(step.operation, operation),
        );
        if (stray) {
          return found(
            "audience",
            `It reads private data with ${stray.operation.name}, which closes its own ${operation.name}.`,
            "Give both operations the same `audience`, and the same `realm` if their upstreams differ.",
            place,
          );
        }
        if (reads.some((read) => mayMatch(read.operation, operation))) return [];
        return found(
          "audience",
          `No private read can have the audience of ${operation.name}, so that keeps nothing open.`,
          "Give the reads the same `audience`, and the same `realm` if their upstream is another.",
          place,
        );
      });
    }),
  );
}
