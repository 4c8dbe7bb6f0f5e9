import * as v from "valibot";
import { NarrowSpec, unknownOption } from "../narrow/spec.ts";

export const MAX_STEPS = 20;

const Name = v.pipe(
  v.string(),
  v.regex(/^[a-z][a-z0-9_]*$/, "must be lower-case letters, digits and _"),
);
const Text = v.pipe(v.string(), v.nonEmpty("must not be empty"));

const Source = v.union(
  [
    v.strictObject({ from: Text, unique: v.optional(v.literal(true)) }),
    v.strictObject({ value: v.unknown() }),
  ],
  'must be { "from": "input.name" }, { "from": "step.field" } or { "value": ... }',
);

const Step = v.strictObject(
  {
    /** Its key in the output, and the start of paths into its result. */
    name: v.pipe(Name, v.notValues(["input", "note", "results"], "is reserved")),
    mask: Text,
    /** By name; a nested argument by its dotted path. */
    arguments: v.optional(v.record(v.string(), Source)),
    skipIf: v.optional(v.strictObject({ from: Text, equals: v.unknown() }, unknownOption)),
    /** Its failure becomes a note, and the other steps still answer. */
    optional: v.optional(v.boolean()),
    /** Its result feeds later steps and stays out of the output. */
    hide: v.optional(v.boolean()),
    /** The list in its result that joins the output's `results`, in place of the result. */
    merge: v.optional(Text),
  },
  unknownOption,
);

/** Adds to what is known of an input from the arguments that it is wired to. */
const Input = v.strictObject(
  {
    description: v.optional(Text),
    type: v.optional(v.picklist(["string", "number", "integer", "boolean"])),
    enum: v.optional(v.array(v.union([v.string(), v.number()]))),
    default: v.optional(v.unknown()),
    required: v.optional(v.literal(true)),
  },
  unknownOption,
);

export const CombineSpec = v.strictObject(
  {
    ...v.pick(NarrowSpec, ["version", "title", "examples", "scopes", "confirm", "budget", "more"])
      .entries,
    name: Text,
    description: Text,
    /** Default: one after another. */
    parallel: v.optional(v.boolean()),
    /** Removes duplicates from `results`: equal items, or those with the same value at this path. */
    unique: v.optional(v.union([v.literal(true), Text])),
    input: v.optional(v.record(Name, Input)),
    steps: v.pipe(v.array(Step), v.nonEmpty("must not be empty"), v.maxLength(MAX_STEPS)),
  },
  unknownOption,
);

export type CombineSpec = v.InferInput<typeof CombineSpec>;
export type Source = v.InferInput<typeof Source>;
export type StepSpec = CombineSpec["steps"][number];
