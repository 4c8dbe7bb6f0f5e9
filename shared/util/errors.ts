const PROMPTS = {
  input: "The arguments are not valid.",
  refused: "This call is not allowed.",
  limited: "Too many calls. Try again later.",
  tainted: "This tool is closed for the rest of the conversation.",
  asking: "This is waiting for a person's approval.",
  unapproved: "This was not approved.",
  failed: "The tool could not do this.",
  system: "The host left out a value that this tool needs.",
  forbidden: "This caller may not do that.",
  status: "The service answered with an error.",
  rejected: "The service refused the request. Check the arguments before you try again.",
  timeout: "The service did not answer in time. Try again later, or ask for less.",
  unreachable: "The service could not be reached. Try again later.",
  response:
    "The service gave an answer that this tool cannot read. Other arguments are unlikely to help; tell the user.",
  too_large: "The answer is too large. Ask for less.",
  cancelled: "The call was cancelled.",
  state: "The conversation's state cannot be reached, so the call was refused. Try again later.",
  config: "This tool is not set up correctly. Do not retry; tell the user.",
  internal: "This tool failed unexpectedly. Do not retry with the same arguments; tell the user.",
} as const;

export type ErrorKind = keyof typeof PROMPTS;

export interface ErrorFacts {
  /** For the operator's log only. */
  detail?: string;
  /** The upstream's HTTP status. */
  status?: number;
  /** The upstream's own name for the failure, such as `channel_not_found`. */
  code?: string;
  /** The part of the upstream's answer that the model may read. */
  reason?: string;
  retryAfterSeconds?: number;
  /** The scopes that the call needs. */
  scopes?: readonly string[];
  /** A write may have happened although the call failed. */
  uncertain?: boolean;
}

/** Any failure of a call. Its `message` is a prompt, safe for the model to read. */
export class MaskError extends Error {
  override readonly name = "MaskError";
  readonly kind: ErrorKind;
  readonly facts: ErrorFacts;

  constructor(kind: ErrorKind, facts: ErrorFacts = {}, prompt: string = PROMPTS[kind]) {
    super(prompt);
    this.kind = kind;
    this.facts = facts;
  }
}

/** Ends the call with a prompt that says what was wrong and what to do next. */
export function fail(prompt: string): never {
  throw new MaskError("failed", {}, prompt);
}

/** The text of an unexpected error is for the operator; the model gets a fixed prompt. */
export function toMaskError(error: unknown): MaskError {
  if (error instanceof MaskError) return error;
  const detail = error instanceof Error ? (error.stack ?? error.message) : String(error);
  if (!(error instanceof RangeError && error.message.includes("call stack")))
    return new MaskError("internal", { detail });
  return new MaskError(
    "too_large",
    { detail, uncertain: true },
    "The data is nested too deep to read.",
  );
}

/** Stops construction, so that a bad definition never serves a call. */
export function invalid(owner: string, problem: string): never {
  throw new TypeError(`${owner}: ${problem}`);
}
