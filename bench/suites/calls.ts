import { CLIENT_NAMES } from "../harness/clients.ts";
import type { ClientName } from "../harness/clients.ts";
import type { Scenario, Suite, Target } from "../harness/suite.ts";
import { loadScenario, rateTarget } from "../quote/scenario.ts";
import { peersOf } from "../quote/servers.ts";
import type { Case } from "../quote/servers.ts";

function targets(scenario: string, client: ClientName): Target[] {
  const checked = peersOf(client).map((peer) => `${peer}+checks`);
  return [
    rateTarget(scenario, ["sdk2"], 2),
    rateTarget(scenario, checked, 1),
    rateTarget(scenario, ["floor+checks"], 0.9),
  ];
}

function scenario(name: string, title: string, options: Case): Scenario {
  return {
    ...loadScenario(name, title, { ...options, bare: true }),
    // The rows that the targets compare are within a tenth of each other.
    rounds: (asked) => asked * 2 + 1,
  };
}

export const calls: Suite = {
  scenarios: [
    ...CLIENT_NAMES.map((client) =>
      scenario(`call-${client}`, `A base case: ${client} calls 1 tool, for 3 KB`, { client }),
    ),
    scenario("call-25-tools", "tools/call with 25 tools", { tools: 25 }),
  ],
  targets: [
    ...CLIENT_NAMES.flatMap((client) => targets(`call-${client}`, client)),
    ...targets("call-25-tools", "gemini-cli"),
  ],
};
