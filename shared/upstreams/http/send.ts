import { MaskError, toMaskError } from "../../util/errors.ts";
import { retry } from "../../util/retry.ts";
import { USER_AGENT } from "../connection.ts";
import { fetchError } from "../status.ts";
import { failureText } from "./answer-text.ts";
import type { Incoming, ResponseFormat } from "./options.ts";
import type { Outgoing } from "./request.ts";

export interface Sending {
  name: string;
  /** Gives the `fetch` of one attempt, which may renew a credential once. */
  connect: () => typeof fetch;
  signal: AbortSignal;
  /** When the timeout falls, in epoch milliseconds. */
  deadline: number;
  retries: number;
  maxBytes: number;
  decode: ResponseFormat["decode"];
  redirectOrigins: readonly string[];
}

const RETRIED = new Set([408, 429, 502, 503, 504]);
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MAX_REDIRECTS = 5;

/** Sends a request, again if that may help, and gives what `read` makes of the answer. */
export function send<Result>(
  request: Outgoing,
  sending: Sending,
  read: (answer: Incoming) => Result,
): Promise<Result> {
  const { name, retries, signal, deadline } = sending;
  // Once a request may have taken effect, no later refusal can say that it did not.
  let uncertain = false;
  const accepted = (): void => void (uncertain = true);
  const attempt = async (): Promise<Result> => {
    let answer: Incoming | undefined;
    try {
      return read((answer = await exchange(request, sending, accepted)));
    } catch (thrown) {
      if (answer && !(thrown instanceof MaskError)) throw thrown;
      const error = fetchError(name, thrown);
      error.facts.uncertain = uncertain ||= error.facts.uncertain ?? false;
      throw error;
    }
  };
  return retry(attempt, {
    retries,
    signal,
    backoffMs: 100,
    waitMs(error, backoffMs) {
      const { kind, facts } = toMaskError(error);
      if (kind !== "unreachable" && !RETRIED.has(facts.status!)) return undefined;
      const asked = facts.retryAfterSeconds;
      const waitMs = asked === undefined ? backoffMs : asked * 1000;
      // A wait that outlasts the timeout helps nobody: the model is told when to come back.
      return Date.now() + waitMs < deadline ? waitMs : undefined;
    },
  });
}

/** Redirects are followed here, since `fetch` would carry API keys and cookies to another origin. */
async function exchange(
  first: Outgoing,
  sending: Sending,
  accepted: () => void,
): Promise<Incoming> {
  let request = first;
  let transport = sending.connect();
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
      // The length that a HEAD declares is that of a body which is not sent.
      const text = method === "HEAD" ? "" : await textOf(response, sending);
      return { status, headers: response.headers, text };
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
      accepted();
      const { "content-type": _, ...rest } = headers;
      request = { url: next.href, method: "GET", headers: rest };
    }
    if (next.origin === new URL(url).origin) continue;
    if (!sending.redirectOrigins.includes(next.origin) || (!reads && status !== 303)) {
      refuse(`leads to ${next.origin}. Only a GET follows, and only to \`redirectOrigins\``);
    }
    request.headers = { accept: headers.accept!, "user-agent": USER_AGENT };
    transport = fetch;
  }
}

async function textOf(response: Response, { name, maxBytes, decode }: Sending): Promise<string> {
  if (!response.ok) return failureText(response, maxBytes);
  const text = await decode(response, maxBytes);
  if (text !== undefined) return text;
  throw new MaskError("too_large", {
    detail: `${name} sent over ${maxBytes} bytes.`,
    uncertain: true,
  });
}
