import { underLoad } from "../harness/contenders.ts";
import type { Scenario, Target } from "../harness/suite.ts";
import { quoteServers } from "./servers.ts";
import type { Case } from "./servers.ts";

export function loadScenario(name: string, title: string, options: Case): Scenario {
  const contenders: Scenario["contenders"] = () => quoteServers(options).map(underLoad);
  return { name, title, contenders, metric: "rate", against: ["floor", "sdk2"] };
}

/** toolmask's calls a second, over those of the fastest of `others`. */
export function rateTarget(scenario: string, others: string[], atLeast: number): Target {
  const rival = others.length === 1 ? others[0] : "the fastest peer with checks";
  return {
    claim: `\`${scenario}\`: calls/s ÷ ${rival}`,
    value: (figure) =>
      figure(scenario, "toolmask", "rate") /
      Math.max(...others.map((other) => figure(scenario, other, "rate"))),
    bound: { atLeast },
  };
}
