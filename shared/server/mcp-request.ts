import { admit } from "../mask/admit.ts";
import { startCall } from "../mask/call.ts";
import type { Call, CallSource, Mask } from "../mask/types.ts";
import { keepArgumentDigits } from "../schema/keep-digits.ts";
import { MaskError } from "../util/errors.ts";
import { parseJson } from "../util/json.ts";
import type { ServerConfig } from "./config.ts";
import { findMask } from "./listing.ts";
import { deny } from "./refusal.ts";

/** One authenticated HTTP request, with its body read. */
export interface McpRequest {
  readonly request: Request;
  readonly source: CallSource;
  /** The parsed body; `undefined` when there is none or it is not JSON. */
  readonly message: unknown;
  /** Set when the message calls a tool that this caller may call. */
  readonly target?: { mask: Mask; call: Call };
  /** Notifications may come before the result. */
  readonly streams?: boolean;
}

interface Message {
  id?: unknown;
  method?: unknown;
  params?: { name?: string; arguments?: unknown; _meta?: Record<string, unknown> };
}

/** `undefined` for text that is not JSON. */
export function parseRequest(text: string): Message | null | undefined {
  try {
    return parseJson(text) as Message | null | undefined;
  } catch (error) {
    throw new MaskError("input", {}, `${(error as MaskError).facts.detail} Send less at a time.`);
  }
}

export function readMcpRequest(
  config: ServerConfig,
  request: Request,
  source: CallSource,
  text: string,
): McpRequest | Response {
  const message = parseRequest(text);
  if (message === undefined && request.body) {
    // The SDK words the error, and needs an unread body for it.
    return {
      request: new Request(request, { method: request.method, body: text }),
      source,
      message,
    };
  }
  const meta = (source.meta = message?.params?._meta);
  const mask =
    message?.method === "tools/call" && findMask(config, message.params?.name, source.caller);
  if (!mask) return { request, source, message };

  keepArgumentDigits(message?.params?.arguments, text, mask.input.json);
  const call = startCall(source);
  const reports =
    meta?.progressToken !== undefined &&
    (mask.long || mask.operations.some((one) => one.reportsProgress));
  return (
    forbidden(config, request, message!, mask, call) ?? {
      request,
      source,
      message,
      target: { mask, call },
      streams: reports,
    }
  );
}

export const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
export const CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities";

/** The pipeline refuses these too, but only here can the refusal have an HTTP status. */
function forbidden(
  config: ServerConfig,
  request: Request,
  message: Message,
  mask: Mask,
  call: Call,
): Response | undefined {
  try {
    admit(mask, call);
    return undefined;
  } catch (error) {
    if (!(error instanceof MaskError) || error.kind !== "forbidden") return undefined;
    const { caller, env, meta, waitUntil } = call;
    const record = {
      mask: mask.name,
      version: mask.version,
      caller: caller.id,
      outcome: error.kind,
    };
    const { scopes } = error.facts;
    // With the scopes that it holds, so that a step-up loses none of them.
    const scope = [
      ...new Set([
        ...caller.scopes.filter((one) => config.scopes.includes(one)),
        ...(scopes ?? []),
      ]),
    ].join(" ");
    const unknown = scopes && caller.anonymous;
    const refusal = deny(
      config,
      { request, env, meta, waitUntil },
      unknown ? 401 : 403,
      error.message,
      record,
      unknown ? { scope } : scopes && { error: "insufficient_scope", scope },
    );
    return config.oauth?.refused(refusal, error.message, message) ?? refusal;
  }
}
