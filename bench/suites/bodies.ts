import { METRICS } from "../harness/suite.ts";
import type { Metric, Suite, Target } from "../harness/suite.ts";
import { loadScenario, rateTarget } from "../quote/scenario.ts";
import { peersOf } from "../quote/servers.ts";

const CAPPED = peersOf("2025").map((peer) => `${peer}+checks`);

function growth(metric: Metric, atMost: number): Target {
  return {
    claim: `${METRICS[metric]}: \`call-4mb\` ÷ \`call-400kb\``,
    value: (figure) =>
      figure("call-4mb", "toolmask", metric) / figure("call-400kb", "toolmask", metric),
    bound: { atMost },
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
    ...["call-400kb", "call-400kb-unicode"].flatMap((name) => [
      rateTarget(name, ["floor"], 0.7),
      rateTarget(name, CAPPED, 1),
    ]),
    // Ten times the size, and a fifth more for the noise in timing.
    growth("cpu", 12),
    growth("memory", 10),
  ],
};
