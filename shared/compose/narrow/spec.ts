import * as v from "valibot";
import { GuardRule } from "../../policy/guard.ts";

const Text = v.optional(v.pipe(v.string(), v.nonEmpty("must not be empty")));
const Names = v.optional(v.array(v.string()));
const Limit = v.optional(v.number());
export const unknownOption = (issue: v.StrictObjectIssue): string =>
  issue.expected === "never" ? "no such option" : "must be an object";

export const ArgumentSpec = v.strictObject(
  {
    /** The name that the model sees. */
    name: Text,
    description: Text,
    /** What the model is told when the value is not valid. */
    prompt: Text,
    hide: v.optional(v.literal(true)),
    fixed: v.optional(v.unknown()),
    /** The system argument that fills it. */
    system: Text,
    default: v.optional(v.unknown()),
    required: v.optional(v.literal(true)),
    enum: v.optional(v.pipe(v.array(v.unknown()), v.nonEmpty("must not be empty"))),
    minimum: Limit,
    maximum: Limit,
    maxLength: Limit,
    maxItems: Limit,
    guard: v.optional(v.union([GuardRule, v.array(GuardRule)])),
  },
  unknownOption,
);

export const NarrowSpec = v.strictObject(
  {
    name: Text,
    version: Text,
    title: Text,
    description: Text,
    examples: v.optional(v.array(v.record(v.string(), v.unknown()))),
    /** By the base's name; a nested argument by its dotted path. */
    arguments: v.optional(v.record(v.string(), ArgumentSpec)),
    /** Hides every top-level argument that is neither here nor in `arguments`. */
    only: Names,
    /** The output fields to keep, as dotted paths. A `?` at the end marks one that may be absent. */
    pick: Names,
    /** From a field's path to its new one: another name, in its own object or in one around that. */
    rename: v.optional(v.record(v.string(), v.string())),
    /** Fields to add, by their paths. */
    constants: v.optional(
      v.record(v.string(), v.union([v.string(), v.number(), v.boolean(), v.null()])),
    ),
    /** The fields that are sent unasked, by their new paths. The model can ask for the others. */
    show: v.optional(v.pipe(v.array(v.string()), v.nonEmpty("must not be empty"))),
    /** "text" picks from JSON in the text block, even where the tool has an output schema. */
    from: v.optional(v.literal("text")),
    /** The Markdown sections to keep, by heading. A `?` at the end marks one that may be absent. */
    sections: Names,
    /** The kinds of content block to keep. */
    content: v.optional(
      v.array(v.picklist(["text", "image", "audio", "resource", "resource_link"])),
    ),
    /** `false` sends no `structuredContent`. */
    structured: v.optional(v.literal(false)),
    keep: v.optional(v.array(v.picklist(["_meta", "icons"]))),
    /** Prompts for the base's failures, by the keys of a mask's `errors`. */
    errors: v.optional(v.record(v.string(), v.string())),
    /** Beside the base's. */
    scopes: Names,
    /** Requires a person's approval, with this question. */
    confirm: Text,
    budget: Limit,
    more: Text,
  },
  unknownOption,
);

export type ArgumentSpec = v.InferInput<typeof ArgumentSpec>;
export type NarrowSpec = v.InferInput<typeof NarrowSpec>;

/** `at` is the place in the spec. */
export type Refuse = (problem: string, at?: string[]) => never;

/** The model neither sees nor sets it. */
export function isHidden(spec: ArgumentSpec): boolean {
  return spec.hide === true || isFilled(spec);
}

/** The model cannot send all that the base would take. */
export function isRestricted(spec: ArgumentSpec): boolean {
  const limits = [spec.enum, spec.minimum, spec.maximum, spec.maxLength, spec.maxItems];
  return (
    isHidden(spec) ||
    limits.some((one) => one !== undefined) ||
    [spec.guard ?? []].flat().length > 0
  );
}

export function isFilled(spec: ArgumentSpec): boolean {
  return spec.fixed !== undefined || spec.system !== undefined;
}

/** The second wins, but no guard or narrower limit is lost. */
export function mergeArguments(
  first: ArgumentSpec | undefined,
  second: ArgumentSpec,
): ArgumentSpec {
  const merged = { ...first, ...second, guard: [first?.guard ?? [], second.guard ?? []].flat() };
  for (const key of ["minimum", "maximum", "maxLength", "maxItems"] as const) {
    const limits = [first?.[key] ?? [], second[key] ?? []].flat();
    if (limits.length > 0) merged[key] = Math[key === "minimum" ? "max" : "min"](...limits);
  }
  if (first?.enum && second.enum) {
    const allowed = new Set(first.enum.map((value) => JSON.stringify(value)));
    merged.enum = second.enum.filter((value) => allowed.has(JSON.stringify(value)));
  }
  return merged;
}
