import { keywordMessage } from "../schema/wording.ts";
import type { JsonSchema } from "../schema/json-schema.ts";

/**
 * The argument's description with the rule that the model keeps breaking, in words, and a value
 * that passes. `undefined` where that would add nothing.
 */
export function reworded(schema: JsonSchema, rule: string, example: unknown): string | undefined {
  const { description = "" } = schema;
  const required = schema[rule];
  const sentences = [
    rule === "required" && "Always give it.",
    rule === "format" && `It must have the format ${String(required)}.`,
    !["required", "format"].includes(rule) &&
      required !== undefined &&
      `It ${keywordMessage(rule, required)}.`,
    example !== undefined && `Example: ${JSON.stringify(example)}`,
  ].filter((sentence) => sentence && !description.includes(sentence));
  if (sentences.length === 0) return undefined;
  return [description.trim().replace(/[^.!?]$/, "$&."), ...sentences].join(" ").trim();
}
