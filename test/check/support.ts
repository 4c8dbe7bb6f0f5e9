import * as v from "valibot";
import { checkTools } from "../../shared/check/check.ts";
import type { CheckOptions } from "../../shared/check/check.ts";
import type { CheckedToolset } from "../../shared/check/finding.ts";
import { Policy } from "../../shared/check/policy.ts";

/** The findings that no waiver covers. */
export async function findingsOf(
  toolsets: CheckedToolset[],
  policy = {},
  more?: Partial<CheckOptions>,
) {
  const report = await checkTools(toolsets, {
    policy: v.parse(Policy, policy),
    ...more,
  });
  return report.findings.filter(({ waived }) => !waived);
}

export const tool = (properties: object = {}, more: object = {}): any => ({
  name: "get_things",
  description: "Lists things.",
  inputSchema: { type: "object", properties },
  annotations: { readOnlyHint: true },
  ...more,
});
