import type { CallSource } from "../mask/types.ts";
import { Claims, nextPoll } from "../util/claims.ts";
import type { Claim } from "../util/claims.ts";
import { decodeBody, readBody } from "../util/read-text.ts";
import { refusal } from "./refusal.ts";

// A call holds its request as text, as parsed values and as copies of both, for as long as it runs.
const COST = { byte: 6, value: 150 };
const SMALL_REQUEST = 64 * 1024;
const SHARED_BYTES = 56 * 1024 * 1024;
const MAX_WAIT_MS = 15_000;
const [QUOTE, COMMA, BRACKET, BACKSLASH, BRACE] = [34, 44, 91, 92, 123];

const claims = new Claims();

/** Answers a request from its text. A large one first waits for room in the isolate's memory. */
export async function withRequestText(
  request: Request,
  headers: CallSource["headers"],
  maxBytes: number,
  answer: (text: string) => Promise<Response>,
): Promise<Response> {
  const bytes = await readBody(request, maxBytes, headers);
  if (!bytes) return refusal(413, `The request is over ${maxBytes} bytes.`);
  if (bytes.length <= SMALL_REQUEST) return await answer(decodeBody(bytes, request, headers));

  const claim: Claim = { bytes: costOf(bytes) };
  for (const until = Date.now() + MAX_WAIT_MS; !fits(claim); await nextPoll()) {
    if (Date.now() < until) continue;
    const message = "The server is busy with other large requests. Nothing was done; try again.";
    return refusal(503, message, { "retry-after": "5" });
  }
  const release = hold(claim);
  try {
    const response = await answer(decodeBody(bytes, request, headers));
    if (response.headers.get("content-type")?.startsWith("text/event-stream")) {
      // The call goes on for as long as its stream does.
      const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
      response.body!.pipeTo(writable).then(release, release);
      return new Response(readable, response);
    }
    release();
    return response;
  } catch (error) {
    release();
    throw error;
  }
}

function costOf(bytes: Uint8Array): number {
  let values = 0;
  let quoted = false;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === BACKSLASH) at++;
    else if (byte === QUOTE) quoted = !quoted;
    // Input repair parses a string that holds JSON, so brackets count there too.
    else if (byte === BRACKET || byte === BRACE || (byte === COMMA && !quoted)) values++;
  }
  return bytes.length * COST.byte + values * COST.value;
}

function fits({ bytes }: Claim): boolean {
  const { total } = claims.held();
  return total === 0 || total + bytes <= SHARED_BYTES;
}

/** Keeps a claim renewed, and gives the function that releases it. */
function hold(claim: Claim): () => void {
  claims.hold(claim);
  const timer = setInterval(() => claims.hold(claim), 1000);
  return () => {
    clearInterval(timer);
    claims.release(claim);
  };
}
