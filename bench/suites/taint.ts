import { underLoad } from "../harness/contenders.ts";
import type { Contender, Suite, Target } from "../harness/suite.ts";
import { quoteServers } from "../quote/servers.ts";

const TRACKING = { toolmask: "none", "toolmask+taint": "label", "toolmask+audience": "audience" };

function contenders(DELAY_MS: number): Contender[] {
  const plain = quoteServers().find(({ name }) => name === "toolmask")!;
  const { workers, job } = plain;
  const headers = { ...job.headers, "x-conversation-id": "bench" };
  return Object.entries(TRACKING).map(([name, tracking]) => {
    const main = {
      ...workers.main,
      main: "bench/quote/workers/taint.ts",
      define: { TRACKING: tracking, DELAY_MS },
      durableObjects: { CONVERSATIONS: "ConversationObject" },
    };
    return underLoad({ ...plain, name, workers: { ...workers, main }, job: { ...job, headers } });
  });
}

/** Each connection waits for its answer, so the ratio of the rates is that of the times. */
function slowdown(name: string, claim: string): Target {
  return {
    claim: `With 30 ms to the store and to the upstream, the time of ${claim} ÷ an untracked one`,
    value: (figure) =>
      figure("call-taint-30ms", "toolmask", "rate") / figure("call-taint-30ms", name, "rate"),
    bound: { atMost: 1.15 },
  };
}

export const taint: Suite = {
  scenarios: [
    {
      name: "call-taint",
      title: "The base case with a private label, tracked in one conversation's Durable Object",
      contenders: () => contenders(0),
      metric: "rate",
      against: ["toolmask"],
    },
    {
      name: "call-taint-30ms",
      title: "The same, with a round trip of 30 ms to the store and one to the upstream",
      contenders: () => contenders(30),
      metric: "rate",
      against: ["toolmask"],
    },
  ],
  targets: [
    slowdown("toolmask+taint", "a tracked read"),
    slowdown("toolmask+audience", "a read with an audience"),
  ],
};
