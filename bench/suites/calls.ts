import type { Suite, Target } from "../harness/suite.ts";
import type { Era } from "../harness/visit.ts";
import { loadScenario, rateTarget } from "../quote/scenario.ts";
import { peersOf } from "../quote/servers.ts";

function targets(scenario: string, era: Era): Target[] {
  const checked = peersOf(era).map((peer) => `${peer}+checks`);
  const aim = rateTarget(scenario, ["sdk2"], 2);
  return [
    rateTarget(scenario, ["sdk2+checks"], 2),
    rateTarget(scenario, checked, 1),
    rateTarget(scenario, ["sdk2"], 1.7),
    { ...aim, claim: `${aim.claim}, the aim` },
    rateTarget(scenario, ["floor+checks"], 0.9),
  ];
}

export const calls: Suite = {
  scenarios: [
    loadScenario("call", "The base case: tools/call, 1 tool, 3 KB, 2025 era", {}),
    loadScenario("call-2026", "tools/call in the 2026 era", { era: "2026" }),
    loadScenario("call-25-tools", "tools/call with 25 tools", { tools: 25 }),
  ],
  targets: [
    ...targets("call", "2025"),
    ...targets("call-2026", "2026"),
    ...targets("call-25-tools", "2025"),
  ],
};
