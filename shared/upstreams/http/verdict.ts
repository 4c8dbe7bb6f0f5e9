type Body = Record<string, unknown>;

/** A failure inside a 2xx body. */
export interface Verdict {
  code?: string;
  /** Part of the work may have been done. */
  uncertain: boolean;
}

// An error has these too, so they do not show that a body holds a result.
const ENVELOPE = /^(message|msg|code|status|detail|reason|type|error.*|request_?id|success|ok)$/i;
const SERVER_FAULT = /internal|fatal|time.?out|timed.out|unavailable|partial|^-32603$|^5\d\d$/i;

/** The service's plain no, which leaves a write in doubt only if the fault was the service's own. */
export function refusal(code: unknown): Verdict {
  if (typeof code !== "string" || !code) return { uncertain: false };
  return { code, uncertain: SERVER_FAULT.test(code) };
}

/** The default of `failed`. A field that `named` lists is the mask's to read, and no verdict. */
export function usualVerdict(body: Body, named: readonly string[]): Verdict | undefined {
  const { ok, success, status, error, errors } = body;
  const signs = [
    ok === false && "ok",
    success === false && "success",
    typeof status === "string" && /^(error|fail|failed|failure)$/i.test(status) && "status",
    isFilled(error) && "error",
    isFilled(errors) && "errors",
  ].filter((name) => name !== false);
  if (signs.length === 0 || signs.some((name) => named.includes(name))) return undefined;
  if (ok === false || success === false) return refusal(error);

  // GraphQL, JSON-RPC and bulk APIs report errors beside what did succeed.
  const beside = (isFilled(errors) && "data" in body) || errors === true || "jsonrpc" in body;
  // Elsewhere, a result with such a field is the record of something that failed, such as a job.
  const result = named.length > 0 ? named.filter((name) => !ENVELOPE.test(name)) : ["id"];
  if (!beside && result.some((name) => isFilled(body[name]))) return undefined;
  return { ...refusal(error), uncertain: true };
}

/** Whether a body has only the fields of an error, so that it is unlikely to be a document. */
export function isEnvelope(body: Body): boolean {
  return Object.keys(body).every((name) => ENVELOPE.test(name));
}

function isFilled(value: unknown): boolean {
  if (typeof value === "string") return !/^(0|ok|none|success|)$/i.test(value);
  if (typeof value !== "object" || value === null) return Boolean(value);
  return Array.isArray(value) ? value.length > 0 : Object.values(value).some(isFilled);
}
