import { inspect } from "node:util";
import { MaskError } from "../shared/mask/errors.ts";

/** An error's message with its causes, and with the place that wrangler's parse errors carry. */
export function explain(error: unknown): string {
  if (process.env.TOOLMASK_DEBUG || !(error instanceof Error)) return inspect(error);
  // Its message is a prompt for a model.
  if (error instanceof MaskError && error.facts.detail) return error.facts.detail;
  const { location } = error as { location?: { file?: string; line: number; column: number } };
  const place = location ? `${location.file}:${location.line}:${location.column + 1}: ` : "";
  const cause = error.cause instanceof Error ? explain(error.cause) : "";
  return place + error.message + (error.message.includes(cause) ? "" : `: ${cause}`);
}
