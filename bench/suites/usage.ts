import { underLoad } from "../harness/contenders.ts";
import type { Server } from "../harness/contenders.ts";
import type { Suite } from "../harness/suite.ts";
import { quoteServers } from "../quote/servers.ts";

function servers(): Server[] {
  const plain = quoteServers().find(({ name }) => name === "toolmask")!;
  const main = {
    ...plain.workers.main,
    main: "bench/quote/workers/toolmask-usage.ts",
    durableObjects: { USAGE: "UsageObject" },
  };
  return [plain, { ...plain, name: "toolmask+usage", workers: { ...plain.workers, main } }];
}

export const usage: Suite = {
  scenarios: [
    {
      name: "call-usage",
      title: "The base case with usage counted, and its store in the same process",
      contenders: () => servers().map(underLoad),
      metric: "rate",
      against: ["toolmask"],
    },
  ],
  targets: [
    {
      claim: "The CPU time of a call that is counted ÷ that of one that is not",
      value: (figure) =>
        figure("call-usage", "toolmask+usage", "cpu") / figure("call-usage", "toolmask", "cpu"),
      bound: { atMost: 1.1 },
    },
  ],
};
