import { toResult } from "../mask/budget.ts";
import { inputError } from "../mask/input-error.ts";
import { UNCERTAIN } from "../mask/pipeline.ts";
import { askedFields } from "../mask/pipeline.ts";
import { textOf } from "../mask/result.ts";
import { toTool } from "../mask/tool.ts";
import type { Tool } from "../mask/tool.ts";
import type { AnyCalls, Mask } from "../mask/types.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import { repair } from "../schema/repair.ts";
import { MaskError, toMaskError } from "../util/errors.ts";
import type { ErrorKind } from "../util/errors.ts";
import { reportOn } from "./observed.ts";
import type { Report } from "./observed.ts";

// No other arguments can cure these, and a model must not look for a way around them.
const FINAL: ReadonlySet<ErrorKind> = new Set([
  "tainted",
  "asking",
  "unapproved",
  "system",
  "forbidden",
  "config",
  "state",
  "limited",
  "cancelled",
]);

export type Fixed = Readonly<Record<string, unknown>>;

export interface Attempt {
  /** What the inner model reads. */
  text: string;
  isError?: boolean;
  output?: unknown;
  /** The mask writes, and this call did so or may have. */
  wrote?: "did" | "may";
}

/** A mask as the inner model sees it: as listed, less the fixed arguments. */
export function offered(mask: Mask, fixed: Fixed): Mask {
  const free = (key: string): boolean => !Object.hasOwn(fixed, key);
  const without = <Value>(from: object): Record<string, Value> =>
    Object.fromEntries(Object.entries(from).filter(([key]) => free(key)));
  const { json } = mask.input;
  if (Object.keys(json.properties ?? {}).every(free)) return mask;
  const properties = without<JsonSchema>(json.properties!);
  return {
    ...mask,
    input: { ...mask.input, json: { ...json, properties, required: json.required?.filter(free) } },
    examples: mask.examples?.map((example) => without(example as object)),
  };
}

export function listed(mask: Mask): Pick<Tool, "name" | "description" | "inputSchema"> {
  const { name, description, inputSchema } = toTool(mask);
  return { name, description, inputSchema };
}

/** Repairs and checks arguments as for an outer model, and throws the same prompt. */
export function admitted(
  mask: Pick<Mask, "input" | "examples">,
  args: unknown,
  fixed: Fixed = {},
): object {
  const { value, problems } = repair(args ?? {}, mask.input.json);
  if (typeof value !== "object" || Array.isArray(value))
    throw new MaskError("input", {}, "The arguments must be one complete JSON object.");
  const input = { ...value, ...fixed };
  const all = [...problems, ...(mask.input.check(input).problems ?? [])];
  if (all.length > 0) throw inputError(mask, all);
  return input;
}

/** Turns a failure into a prompt for the inner model, unless it must end the loop. */
export function feedback(thrown: unknown): Attempt {
  const error = toMaskError(thrown);
  if (FINAL.has(error.kind)) throw error;
  return { text: error.message, isError: true };
}

export async function attempt(
  mask: Mask,
  run: AnyCalls[string],
  args: unknown,
  fixed: Fixed,
  budget: number,
): Promise<Attempt> {
  const own = Object.entries(fixed).filter(([key]) => mask.input.json.properties?.[key]);
  let report: Report | undefined;
  let output: unknown;
  try {
    const input = admitted(offered(mask, fixed), args, Object.fromEntries(own));
    report = reportOn(input);
    output = await run(input);
    const outcome = { output, notes: [...new Set(report.notes)], fields: askedFields(mask, input) };
    const { content } = toResult(mask, outcome, budget);
    const text = content.map((block) =>
      block.type === "text" ? block.text : textOf(block) || `[${block.type} left out]`,
    );
    return {
      text: text.join("\n") || "Done.",
      output,
      wrote: report.writes > 0 ? "did" : undefined,
    };
  } catch (thrown) {
    const failed = { ...feedback(thrown), output };
    if (!report || report.writes <= 0) return failed;
    return { ...failed, text: `${failed.text} ${UNCERTAIN}`, wrote: "may" };
  }
}
