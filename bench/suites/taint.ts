import assert from "node:assert/strict";
import { underLoad } from "../harness/contenders.ts";
import type { Server } from "../harness/contenders.ts";
import { quantile } from "../harness/rounds.ts";
import type { Contender, Sample, Suite, Target } from "../harness/suite.ts";
import { visit } from "../harness/visit.ts";
import { writeConfig } from "../harness/workerd-config.ts";
import { launch } from "../harness/workerd.ts";
import { quoteServers } from "../quote/servers.ts";

const CALLS = 15;
const TRACKING = { toolmask: "none", "toolmask+taint": "label", "toolmask+audience": "audience" };

function servers(DELAY_MS: number): Server[] {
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
    return { ...plain, name, workers: { ...workers, main }, job: { ...job, headers } };
  });
}

/** One call at a time, so that the time is the call's own and not that of a queue. */
function inTurn({ name, workers, job }: Server): Contender {
  return {
    name,
    async start({ cleanup, folder }) {
      const running = cleanup.use(await launch(await writeConfig(folder, workers), workers));
      const { url, headers, body } = await visit(running.origins.main!, job);
      return async () => {
        const samples: Sample[] = [];
        while (samples.length < CALLS) {
          const started = performance.now();
          const text = await (await fetch(url, { method: "POST", headers, body })).text();
          samples.push({ wall: performance.now() - started });
          assert.ok(text.includes(job.mark), text);
        }
        return { wall: quantile(samples, "wall") };
      };
    },
  };
}

function slowdown(name: string, claim: string): Target {
  return {
    claim: `With 30 ms to the store and to the upstream, the time of ${claim} ÷ an untracked one`,
    value: (figure) =>
      figure("call-taint-30ms", name, "wall") / figure("call-taint-30ms", "toolmask", "wall"),
    bound: { atMost: 1.15 },
  };
}

export const taint: Suite = {
  scenarios: [
    {
      name: "call-taint",
      title: "The base case with a private label, tracked in one conversation's Durable Object",
      contenders: () => servers(0).map(underLoad),
      metric: "rate",
      against: ["toolmask"],
    },
    {
      name: "call-taint-30ms",
      title: "The same, with a round trip of 30 ms to the store and one to the upstream",
      contenders: () => servers(30).map(inTurn),
      metric: "wall",
      against: ["toolmask"],
    },
  ],
  targets: [
    slowdown("toolmask+taint", "a tracked read"),
    slowdown("toolmask+audience", "a read with an audience"),
  ],
};
