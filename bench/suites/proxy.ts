import { underLoad } from "../harness/contenders.ts";
import type { Contender, Suite } from "../harness/suite.ts";
import { rateTarget } from "../quote/scenario.ts";
import { quoteServers } from "../quote/servers.ts";

function row(name: string, entry: string, saves = false): Contender {
  const { workers, job } = quoteServers().find((server) => server.name === "toolmask")!;
  const define = { ...workers.main.define, SAVES_DISCOVERY: saves };
  const main = { ...workers.main, main: `bench/proxy/${entry}.ts`, define };
  return underLoad({ name, job, workers: { main, upstream: { main: "bench/proxy/upstream.ts" } } });
}

export const proxy: Suite = {
  scenarios: [
    {
      name: "proxy",
      title: "A call to a third-party MCP server",
      contenders: () => [
        row("toolmask", "toolmask"),
        row("sdk2", "sdk2"),
        row("sdk2+saved-discovery", "sdk2", true),
      ],
      metric: "rate",
      against: ["sdk2"],
      rounds: (asked) => asked * 2 + 1,
    },
  ],
  targets: [rateTarget("proxy", ["sdk2"], 2)],
};
