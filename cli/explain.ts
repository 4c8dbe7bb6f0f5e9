import { inspect } from "node:util";
import { MaskError } from "../shared/tooling.ts";
import { installAdvice } from "./packages.ts";

interface Place {
  file?: string;
  line: number;
  column: number;
  lineText?: string;
}

/** An error's message with its causes, and with the place that wrangler's parse errors carry. */
export function explain(error: unknown): string {
  if (process.env.TOOLMASK_DEBUG || !(error instanceof Error)) return inspect(error);
  // Its message is a prompt for a model.
  if (error instanceof MaskError && error.facts.detail) return error.facts.detail;
  const advice = installAdvice(error.message);
  if (advice) return advice;
  const { location } = error as { location?: Place };
  const place = location ? `${location.file}:${location.line}:${location.column + 1}: ` : "";
  const cause = error.cause instanceof Error ? explain(error.cause) : "";
  // It comes with text from a web page, and looks like any other space.
  const hint = location?.lineText?.includes("\u00a0") ? ". The line has a no-break space." : "";
  return place + error.message + (error.message.includes(cause) ? "" : `: ${cause}`) + hint;
}
