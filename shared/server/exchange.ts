import { startCall } from "../mask/call.ts";
import type { Caller, CallSource, Env } from "../mask/call.ts";
import { MaskError } from "../mask/errors.ts";
import { parseJson } from "../mask/json.ts";
import { admit } from "../mask/pipeline.ts";
import { readText } from "../upstreams/read-text.ts";
import { audit } from "./audit.ts";
import { refusal } from "./refusal.ts";
import type { Site } from "./site.ts";

/** One authenticated HTTP request, with its body read. */
export interface Exchange {
  readonly request: Request;
  readonly source: CallSource;
  /** The parsed body; `undefined` when there is none or it is not JSON. */
  readonly message: unknown;
  /** The client asked for notifications before the result. */
  readonly streams: boolean;
}

interface Message {
  method?: unknown;
  params?: { name?: string; _meta?: Record<string, unknown> };
}

export async function readExchange(
  site: Site,
  request: Request,
  env: Env,
  caller: Caller,
  waitUntil: CallSource["waitUntil"],
): Promise<Exchange | Response> {
  const { maxRequestBytes = 4 * 1024 * 1024 } = site;
  const { headers } = request;
  const declared = Number(headers.get("content-length"));
  const text = declared > maxRequestBytes ? undefined : await readText(request, maxRequestBytes);
  if (text === undefined) return refusal(413, `The request is over ${maxRequestBytes} bytes.`);

  const message = parseJson(text) as Message | null | undefined;
  const meta = message?.params?._meta;
  const showRaw = env.TOOLMASK_LOCAL === true && caller.host && headers.has("x-toolmask-raw");
  const source: CallSource = {
    env,
    caller,
    headers,
    meta,
    slots: site.slots,
    signal: request.signal,
    waitUntil,
    raw: showRaw ? [] : undefined,
  };
  if (message === undefined && request.body) {
    // The SDK words the error, and needs an unread body for it.
    const unread = new Request(request, { method: request.method, body: text });
    return { request: unread, source, message, streams: false };
  }
  const forbidden = message?.method === "tools/call" && forbiddenCall(site, message, source);
  return forbidden || { request, source, message, streams: meta?.progressToken !== undefined };
}

/** The pipeline refuses these too, but only here can the refusal be an HTTP 403. */
function forbiddenCall(site: Site, message: Message, source: CallSource): Response | undefined {
  const mask = site.byName.get(message.params?.name ?? "");
  try {
    if (mask) admit(mask, startCall(source));
  } catch (error) {
    if (!(error instanceof MaskError) || error.kind !== "forbidden") return undefined;
    audit(site, {
      event: "denied",
      mask: mask?.name,
      version: mask?.version,
      caller: source.caller.id,
      outcome: "forbidden",
      detail: error.message,
    });
    return refusal(403, error.message);
  }
  return undefined;
}
