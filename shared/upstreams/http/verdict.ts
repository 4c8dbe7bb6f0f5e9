type Body = Record<string, unknown>;

/** A failure inside a 2xx body. */
export interface Verdict {
  code?: string;
  /** Part of the work may have been done. */
  uncertain: boolean;
}

// An error has these too, so they do not show that a body holds a result.
const ENVELOPE = /^(message|msg|code|status|detail|reason|type|error.*|request_?id|success|ok)$/i;
// Nor do these, which repeat the request or speak of its pages.
const REPEATED = /^(q|query|page|per_?page|page_?size|limit|offset|has_?more)$/i;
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
    isFilled(error) && (error as Body).code !== 0 && "error",
    isFilled(errors) && "errors",
  ].filter((name) => name !== false);
  const flags = signs.filter((name) => name === "ok" || name === "success");
  if (flags.length > 0)
    return flags.some((name) => named.includes(name)) ? undefined : refusal(error);
  if (signs.length === 0 || signs.some((name) => named.includes(name))) return undefined;

  // GraphQL, JSON-RPC and bulk APIs report errors beside what did succeed.
  const beside = (isFilled(errors) && "data" in body) || errors === true || "jsonrpc" in body;
  if (!beside && holdsResult(body, named)) return undefined;
  return { ...refusal(error), uncertain: true };
}

/** A result with a sign of failure is the record of something that failed, such as a job. */
function holdsResult(body: Body, named: readonly string[]): boolean {
  const { status } = body;
  if (status !== undefined && (isFilled(body.id) || isFilled(body.uuid))) return true;
  // Beside these words of an envelope, `data` describes the failure.
  if (status === "error" || status === "fail") return false;
  return named.some(
    (name) =>
      !ENVELOPE.test(name) &&
      !REPEATED.test(name) &&
      (isFilled(body[name]) || body[name] === false),
  );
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
