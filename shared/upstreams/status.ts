import { MaskError, toMaskError } from "../util/errors.ts";
import type { ErrorFacts, ErrorKind } from "../util/errors.ts";

/** As much of an upstream's answer as its caller has. */
export interface Answer {
  status: number;
  headers?: Pick<Headers, "get">;
  text?: string;
}

/**
 * What was asked. The model names a `resource`, so a 404 is about its arguments. It names no part
 * of an `endpoint`, such as an MCP server's. A `model` or a `token` is set up by the operator alone.
 */
export type Target = "resource" | "endpoint" | "model" | "token";

// Cloudflare answers in the upstream's place, as text or as JSON, usually with the status 404.
const WORKER_BLOCKED = /^error code: 1042\b|"error_code":\s*1042\b.*"cloudflare_error":\s*true/s;
const WORKER_BLOCKED_FIX =
  "Cloudflare error 1042: no Worker is deployed at this URL, or it is on the same zone or workers.dev subdomain as this one. Reach it through a service binding, or set the compatibility flag global_fetch_strictly_public.";

/** The error for an answer that is no result. A 2xx status stands for a failure in its body. */
export function statusError(
  answer: Answer,
  given: ErrorFacts = {},
  target: Target = "resource",
): MaskError {
  const { status, headers, text = "" } = answer;
  if (status >= 400 && WORKER_BLOCKED.test(text.slice(0, 2000)))
    return new MaskError("config", { detail: `${WORKER_BLOCKED_FIX} ${given.detail ?? ""}` });
  // The upstream itself was not asked, so its prompts by status do not apply and nothing was written.
  if (target === "token") return new MaskError(isPassing(status) ? "unreachable" : "config", given);
  const facts: ErrorFacts = {
    status: status < 300 ? undefined : status,
    retryAfterSeconds: headers && retryAfterSeconds(headers),
    ...given,
    // A server may time out, fail or redirect after it has done the work.
    uncertain: given.uncertain || status >= 500 || [302, 303, 408, 499].includes(status),
  };
  const [kind, prompt] = meaning(status, target, when(facts.retryAfterSeconds));
  const said = prompt && facts.reason ? `${prompt} It said: ${facts.reason}` : prompt;
  return new MaskError(kind, facts, said);
}

function meaning(status: number, target: Target, when: string): [ErrorKind, prompt?: string] {
  if (target === "model") {
    if (isPassing(status))
      return ["status", `The model behind this tool is busy. Try again ${when}.`];
    if (status < 300) return ["response"];
    if (status < 400 || [401, 402, 403, 404].includes(status)) return ["config"];
    return [
      "rejected",
      "The model behind this tool refused the request. Send less, or tell the user.",
    ];
  }
  const missing = status === 404 || status === 410;
  if (status === 401 || status === 403)
    return ["status", "The service denied access. Do not retry; tell the user."];
  if (status === 429) return ["status", `The service is limiting requests. Try again ${when}.`];
  if (isPassing(status) || (missing && target === "endpoint"))
    return ["status", `The service is having trouble. Try again ${when}.`];
  if (missing) return ["status", "Not found. Check the names and ids that you passed."];
  if (status === 409)
    return ["status", "This conflicts with the current state. Read it again, then decide."];
  return [
    status < 300 ? "rejected" : "status",
    "The service refused the request. Check the arguments before you try again.",
  ];
}

/** The error for what `fetch`, or the reading of its body, has thrown. */
export function fetchError(name: string, thrown: unknown): MaskError {
  const known = toMaskError(thrown);
  if (known === thrown || known.kind !== "internal") return known;
  const cause = (thrown as { cause?: { code?: string } } | undefined)?.cause?.code ?? "";
  const detail = `${name}: ${String(thrown)} ${cause}`.trim();
  if (/too many subrequests/i.test(detail)) {
    const prompt = "This needs more requests than one call may make. Ask for less.";
    return new MaskError("too_large", { detail }, prompt);
  }
  // The runtime undoes a compression itself: workerd says so in words, and Node in zlib's codes.
  if (/decompression failed/i.test(detail) || /^(Z_DATA_ERROR|ERR__ERROR_)/.test(cause)) {
    const prompt = "The service's answer cannot be read: its compression is broken. Tell the user.";
    return new MaskError("response", { detail, uncertain: true }, prompt);
  }
  return new MaskError("unreachable", { detail, uncertain: true });
}

/** The error for a 202 that answers a read without its result. */
export function notReadyError(name: string, headers: Pick<Headers, "get">): MaskError {
  const seconds = retryAfterSeconds(headers);
  return new MaskError(
    "status",
    { status: 202, retryAfterSeconds: seconds, detail: `${name}: HTTP 202 with no result.` },
    `The result is not ready: the service is still preparing it. Try again ${when(seconds)}.`,
  );
}

/** Whether the same request may succeed later. */
export function isPassing(status = 0): boolean {
  return status === 408 || status === 429 || status >= 500;
}

function when(seconds?: number): string {
  return seconds === undefined ? "later" : `in ${seconds} s`;
}

function retryAfterSeconds(headers: Pick<Headers, "get">): number | undefined {
  const value = headers.get("retry-after") ?? "";
  const seconds = /^\d+(\.\d+)?$/.test(value)
    ? Number(value)
    : (Date.parse(value) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, Math.ceil(seconds));
}
