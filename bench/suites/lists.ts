import type { Suite } from "../harness/suite.ts";
import { loadScenario, rateTarget } from "../quote/scenario.ts";

const list = { list: true, tools: 25 };

export const lists: Suite = {
  scenarios: [
    loadScenario("list", "tools/list with 25 tools", list),
    loadScenario("list-2026", "tools/list with 25 tools in the 2026 era", {
      ...list,
      client: "claude-code",
    }),
  ],
  targets: [rateTarget("list", ["sdk2"], 4), rateTarget("list-2026", ["sdk2"], 4)],
};
