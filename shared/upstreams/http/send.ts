import { MaskError } from "../../mask/errors.ts";
import { readText } from "../../util/read-text.ts";
import type { Outgoing } from "./request.ts";

export interface Sending {
  name: string;
  fetch: typeof fetch;
  signal: AbortSignal;
  /** When the timeout falls, in epoch milliseconds. */
  deadline: number;
  retries: number;
  maxBytes: number;
  redirectOrigins: readonly string[];
}

export interface Incoming {
  status: number;
  headers: Headers;
  text: string;
  /** An earlier attempt may have taken effect. */
  repeated?: boolean;
}

const RETRIED = new Set([408, 429, 502, 503, 504]);
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MAX_REDIRECTS = 5;

export function retryAfterSeconds(headers: Headers): number | undefined {
  const value = headers.get("retry-after") ?? "";
  const seconds = /^\d+(\.\d+)?$/.test(value)
    ? Number(value)
    : (Date.parse(value) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, Math.ceil(seconds));
}

export async function send(request: Outgoing, sending: Sending): Promise<Incoming> {
  for (let attempt = 0, repeated = false; ; attempt++) {
    let answer: Incoming | MaskError;
    try {
      answer = await exchange(request, sending);
      answer.repeated = repeated;
      if (!RETRIED.has(answer.status)) return answer;
    } catch (error) {
      if (error instanceof MaskError) throw error;
      answer = new MaskError("unreachable", {
        detail: `${sending.name}: ${String(error)}`,
        uncertain: true,
      });
    }
    const asked = answer instanceof MaskError ? undefined : retryAfterSeconds(answer.headers);
    const wait = asked === undefined ? 100 * 2 ** attempt * (0.5 + Math.random()) : asked * 1000;
    // A wait that outlasts the timeout helps nobody: the model is told when to come back.
    if (
      attempt >= sending.retries ||
      sending.signal.aborted ||
      Date.now() + wait >= sending.deadline
    ) {
      if (answer instanceof MaskError) throw answer;
      return answer;
    }
    repeated ||= answer instanceof MaskError || answer.status >= 500;
    await new Promise((resolve) => setTimeout(resolve, wait));
    sending.signal.throwIfAborted();
  }
}

/** Redirects are followed here, since `fetch` would carry API keys and cookies to another origin. */
async function exchange(first: Outgoing, sending: Sending): Promise<Incoming> {
  let request = first;
  let transport = sending.fetch;
  for (let hops = 0; ; hops++) {
    const { url, method, headers, body } = request;
    const response = await transport(url, {
      method,
      headers,
      body,
      redirect: "manual",
      signal: sending.signal,
    });
    const { status } = response;
    const location = REDIRECTS.has(status) && response.headers.get("location");
    if (!location) {
      const received = response.headers;
      const text =
        (await readText(response, sending.maxBytes, received)) ?? tooLarge(response, sending);
      return { status, headers: received, text, repeated: false };
    }

    response.body?.cancel().catch(() => {});
    const refuse = (why: string): never => {
      throw new MaskError("response", {
        detail: `${sending.name}: HTTP ${status} ${why}.`,
        uncertain: true,
      });
    };
    const next = URL.parse(location, url) ?? refuse("has a broken Location");
    const reads = method === "GET" || method === "HEAD";
    if (hops >= MAX_REDIRECTS) refuse(`after ${MAX_REDIRECTS} redirects`);
    // Turning the write into a GET, as browsers do, would report a success that never happened.
    if (!reads && status < 303) refuse(`would turn a ${method} into a GET. Use the final URL`);
    request = { ...request, url: next.href };
    if (!reads && status === 303) {
      const { "content-type": _, ...rest } = headers;
      request = { url: next.href, method: "GET", headers: rest };
    }
    if (next.origin === new URL(url).origin) continue;
    if (!sending.redirectOrigins.includes(next.origin) || (!reads && status !== 303)) {
      refuse(`leads to ${next.origin}. Only a GET follows, and only to \`redirectOrigins\``);
    }
    request.headers = { accept: headers.accept! };
    transport = fetch;
  }
}

/** The status of a failure matters more than its body. */
function tooLarge(response: Response, { name, maxBytes }: Sending): string {
  if (!response.ok) return "";
  throw new MaskError("too_large", {
    detail: `${name} sent over ${maxBytes} bytes.`,
    uncertain: true,
  });
}
