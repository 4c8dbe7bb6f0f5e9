import { CLIENT_NAMES } from "../harness/clients.ts";
import { fromCold } from "../harness/contenders.ts";
import type { Scenario, Suite, Target } from "../harness/suite.ts";
import { quoteServers } from "../quote/servers.ts";
import type { Case } from "../quote/servers.ts";

function scenario(name: string, title: string, options: Case): Scenario {
  return {
    name,
    title,
    contenders: () => quoteServers(options).map(fromCold),
    metric: "cold",
    against: ["floor", "sdk2"],
    // The target rests on a small difference between two noisy figures.
    rounds: (asked) => asked * 2 + 1,
  };
}

function target({ name }: Scenario): Target {
  return {
    claim: `\`${name}\`: CPU above the floor ÷ sdk2's`,
    value(figure) {
      const above = (row: string): number =>
        figure(name, row, "cold") - figure(name, "floor", "cold");
      return above("toolmask") / above("sdk2");
    },
    bound: { atMost: 1 / 3 },
  };
}

const scenarios = [
  ...CLIENT_NAMES.map((client) =>
    scenario(`cold-${client}`, `Cold start for ${client}`, { client }),
  ),
  scenario("cold-25-tools", "Cold start with 25 tools", { tools: 25 }),
];

export const cold: Suite = { scenarios, targets: scenarios.map(target) };
