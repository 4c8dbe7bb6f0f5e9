import { underLoad } from "../harness/contenders.ts";
import type { Server } from "../harness/contenders.ts";
import type { Suite } from "../harness/suite.ts";
import { quoteServers } from "../quote/servers.ts";

function servers(): Server[] {
  const plain = quoteServers().find(({ name }) => name === "toolmask")!;
  const { workers, job } = plain;
  const main = {
    ...workers.main,
    main: "bench/quote/workers/taint.ts",
    durableObjects: { CONVERSATIONS: "ConversationObject" },
  };
  const headers = { ...job.headers, "x-conversation-id": "bench" };
  return [
    plain,
    { ...plain, name: "toolmask+taint", workers: { ...workers, main }, job: { ...job, headers } },
  ];
}

export const taint: Suite = {
  scenarios: [
    {
      name: "call-taint",
      title: "The base case with a private label, tracked in one conversation's Durable Object",
      contenders: () => servers().map(underLoad),
      metric: "rate",
      against: ["toolmask"],
    },
  ],
};
