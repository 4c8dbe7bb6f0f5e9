import {
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
} from "@modelcontextprotocol/client";
import { MaskError } from "../../util/errors.ts";
import { fetchError, statusError } from "../status.ts";
import { TaskError } from "./tasks.ts";

const INVALID_PARAMS = -32602;
const UNSUPPORTED_VERSION = -32022;
// No such method, or headers that do not match the arguments: the tool is not as it was pinned.
const DRIFTED = new Set([-32601, -32020]);
// A malformed request, or one that needs a capability, a version or a sign-in that is not on offer.
const UNSERVED = new Set([-32700, -32600, -32021, UNSUPPORTED_VERSION, -32042]);
const UNKNOWN_TOOL = /unknown tool|\btool \S+ (not found|disabled)/i;
// The official SDKs report a tool's bad result with the code for bad arguments.
const BAD_RESULT = /output validation|output schema|invalid \S+ result/i;
const UNEXPLAINED = "The service reported a failure, and gave no reason.";

/** Only a refusal that comes before the tool runs shows that nothing was written. */
export function failure(name: string, error: unknown, headers?: Headers): MaskError {
  if (error instanceof MaskError) return error;
  const detail = `${name}: ${String(error)}`;
  if (error instanceof ProtocolError) return rpcFailure(name, error.code, error.message);
  if (error instanceof InsufficientScopeError) return statusError({ status: 403 }, { detail });
  if (error instanceof SdkHttpError) {
    const text = bodyOf(error);
    // The 2026 era sends these with the status 400 or 404.
    const code = Number(/"code":\s*(-\d+)/.exec(text.slice(0, 2000))?.[1]);
    if (error.status < 500 && DRIFTED.has(code)) return rpcFailure(name, code, text);
    return statusError({ status: error.status, headers, text }, { detail }, "endpoint");
  }
  if (error instanceof TaskError) return trouble(detail);
  if (error instanceof SdkError && error.code === SdkErrorCode.InvalidResult)
    return new MaskError("response", { detail, uncertain: true });
  return fetchError(name, error);
}

/** For an `isError` result. Servers make one of any exception, even one thrown after a write. */
export function toolFailure(name: string, reason: string): MaskError {
  const code = Number(/^MCP error (-\d+): /.exec(reason)?.[1]);
  if (DRIFTED.has(code)) return rpcFailure(name, code, reason);
  const unstarted =
    (code === INVALID_PARAMS && !BAD_RESULT.test(reason)) ||
    reason.startsWith("Input validation error");
  return new MaskError("rejected", { reason, uncertain: !unstarted }, reason || UNEXPLAINED);
}

/**
 * The status with which an upstream may have turned down the session or the protocol era, and not
 * the request. The standard says 404, but many servers answer 400 after a restart.
 */
export function connectionRefusal(error: unknown): number | undefined {
  if (error instanceof ProtocolError && error.code === UNSUPPORTED_VERSION) return 400;
  if (!(error instanceof SdkHttpError)) return undefined;
  // Without a status, it was Cloudflare that answered, or the request was at fault.
  const { status = 0 } = failure("", error).facts;
  const refused =
    [400, 404, 410, 422].includes(status) || (status === 401 && /session/i.test(bodyOf(error)));
  return refused ? status : undefined;
}

function rpcFailure(name: string, code: number, message: string): MaskError {
  const detail = `${name}: error ${code}: ${message}`;
  if (DRIFTED.has(code) || (code === INVALID_PARAMS && UNKNOWN_TOOL.test(message))) {
    const advice = `The tool may have changed since it was pinned. Run: toolmask pin ${name}`;
    return new MaskError("config", { detail: `${advice} (${detail})` });
  }
  if (UNSERVED.has(code)) return new MaskError("config", { detail });
  if (code === INVALID_PARAMS && !BAD_RESULT.test(message))
    return new MaskError("rejected", { detail });
  return trouble(detail);
}

/** As for a 500, though the HTTP status was 200. */
function trouble(detail: string): MaskError {
  return statusError({ status: 500 }, { detail, status: undefined });
}

function bodyOf({ data }: SdkHttpError): string {
  return typeof data.text === "string" ? data.text : "";
}
