import { MaskError } from "../util/errors.ts";
import type { ErrorFacts, ErrorKind } from "../util/errors.ts";
import type { Arguments, Prompt, Prompts } from "./types.ts";

// These come from policy or configuration, so a mask's catch-all must not hide them.
const KEPT: ReadonlySet<ErrorKind> = new Set([
  "system",
  "forbidden",
  "config",
  "state",
  "tainted",
  "asking",
  "unapproved",
  "limited",
  "cancelled",
]);

export function promptText(prompt: Prompt, args: Arguments, facts: ErrorFacts = {}): string {
  const { status, code, reason, retryAfterSeconds } = facts;
  if (typeof prompt === "string") return prompt;
  return prompt({ ...args, status, code, reason, retryAfterSeconds });
}

/** Gives an error the mask's most specific prompt for it, if there is one. */
export function reword(error: MaskError, prompts: Prompts | undefined, args: Arguments): MaskError {
  if (!prompts || KEPT.has(error.kind)) return error;
  const { code, status } = error.facts;
  const byStatus = status ? [status, `${Math.floor(status / 100)}xx` as "4xx"] : [];
  const prompt = [`code:${code}` as const, ...byStatus, error.kind, "default" as const]
    .map((key) => prompts[key])
    .find((found) => found !== undefined);
  if (prompt === undefined) return error;
  return new MaskError(error.kind, error.facts, promptText(prompt, args, error.facts));
}
