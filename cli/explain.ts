import { inspect } from "node:util";

/** An error's message with its causes, and with the place that wrangler's parse errors carry. */
export function explain(error: unknown): string {
  if (process.env.TOOLMASK_DEBUG || !(error instanceof Error)) return inspect(error);
  const { location } = error as { location?: { file?: string; line: number; column: number } };
  const place = location ? `${location.file}:${location.line}:${location.column + 1}: ` : "";
  const cause = error.cause instanceof Error ? explain(error.cause) : "";
  return place + error.message + (error.message.includes(cause) ? "" : `: ${cause}`);
}
