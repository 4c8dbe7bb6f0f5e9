import { defineMask, fail, serve } from "toolmask";
import { ask, longRuns, wait } from "toolmask/smart/durable";
import { workflow } from "toolmask/smart/workflow";
import { conversations } from "toolmask/state";
import * as v from "valibot";

// The tools that the conformance suite's tasks scenarios call.
const name = v.optional(v.string());
const base = {
  version: "1.0.0",
  description: "For the suite.",
  input: v.object({ name, label: name, filename: name, seconds: v.optional(v.number(), 0) }),
  output: v.object({ text: v.string() }),
  render: ({ text }: { text: string }) => text,
};
const long = { ...base, long: true, uses: { wait, ask } };

const masks = [
  defineMask({ ...base, name: "greet" }).run(({ input }) => ({ text: `Hello, ${input.name}!` })),
  defineMask({ ...long, name: "slow_compute" }).run(async ({ input, call }) => {
    await call.wait(input.seconds * 1000);
    return { text: "Done." };
  }),
  defineMask({ ...long, name: "failing_job" }).run(() => fail("It failed.")),
  defineMask({ ...long, name: "confirm_delete" }).run(async ({ call }) => ({
    text: (await call.ask("Delete it?")) ?? "No answer.",
  })),
];

const served = serve({ masks, auth: "public", state: conversations(), runs: longRuns() });

export const LongRun = workflow(served);
export default served;
