import * as v from "valibot";
import { RULES } from "./finding.ts";
import type { Rule } from "./finding.ts";

const COUNT = "Write a whole number above 0.";
const Count = v.pipe(v.number(COUNT), v.integer(COUNT), v.minValue(1, COUNT));
const Text = v.pipe(v.string(), v.trim(), v.nonEmpty("It must not be empty."));
const Traits = v.optional(v.array(v.pipe(Text, v.toLowerCase())), []);

const stated = {
  forbid: Traits,
  review: Traits,
  reviewed: v.optional(v.strictObject({ digest: Text, by: Text, note: v.optional(Text) })),
  max_tokens: v.optional(Count),
};
const Stated = v.strictObject(stated);

const Waiver = v.pipe(
  v.strictObject({
    rule: v.pipe(Text, v.toLowerCase(), v.picklist(Object.keys(RULES) as Rule[])),
    worker: v.optional(Text),
    agent: v.optional(Text),
    tool: v.optional(Text),
    argument: v.optional(Text),
    reason: Text,
  }),
  v.check(
    ({ worker, agent, tool }) => Boolean(worker ?? agent ?? tool),
    "Name the worker, agent or tool that it is for.",
  ),
);

/** The `[check]` table. */
export const Policy = v.strictObject({
  max_arguments: v.optional(Count, 10),
  max_depth: v.optional(Count, 3),
  max_tools: v.optional(Count, 20),
  max_tool_tokens: v.optional(Count),
  workers: v.optional(v.record(v.string(), Stated), {}),
  agents: v.optional(
    v.record(v.string(), v.strictObject({ workers: v.array(Text), ...stated })),
    {},
  ),
  waive: v.optional(v.array(Waiver), []),
});

export type Policy = v.InferOutput<typeof Policy>;
export type Stated = v.InferOutput<typeof Stated>;
export type Waiver = v.InferOutput<typeof Waiver>;
