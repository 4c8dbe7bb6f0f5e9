import { METRICS } from "../harness/suite.ts";
import type { Metric, Suite, Target } from "../harness/suite.ts";
import { loadScenario, rateTarget } from "../quote/scenario.ts";
import { peersOf } from "../quote/servers.ts";

const CAPPED = peersOf("gemini-cli").map((peer) => `${peer}+checks`);

/** From 400 KB to 4 MB, toolmask's cost may grow as much as the floor's does. */
function growth(metric: Metric): Target {
  return {
    claim: `${METRICS[metric]}: growth from \`call-400kb\` to \`call-4mb\` ÷ the floor's`,
    value(figure) {
      const grown = (row: string): number =>
        figure("call-4mb", row, metric) / figure("call-400kb", row, metric);
      return grown("toolmask") / grown("floor");
    },
    bound: { atMost: 1 },
  };
}

export const bodies: Suite = {
  scenarios: [
    loadScenario("call-400kb", "tools/call with a body of 400 KB", { bytes: 400_000 }),
    loadScenario("call-400kb-unicode", "tools/call with 400 KB of text beyond ASCII", {
      bytes: 400_000,
      unicode: true,
    }),
    loadScenario("call-4mb", "tools/call with a body of 4 MB", { bytes: 4_000_000 }),
  ],
  targets: [
    ...["call-400kb", "call-400kb-unicode"].map((name) => rateTarget(name, CAPPED, 1)),
    ...["call-400kb", "call-400kb-unicode", "call-4mb"].map((name) =>
      rateTarget(name, ["floor+checks"], 0.9),
    ),
    growth("cpu"),
    growth("memory"),
  ],
};
