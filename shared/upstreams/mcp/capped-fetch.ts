import { isRecord } from "../../schema/json-schema.ts";
import { MaskError } from "../../util/errors.ts";
import { readCapped } from "../../util/read-capped.ts";
import { readText } from "../../util/read-text.ts";
import { connectionFetch, connectionHeaders } from "../connection.ts";
import { failureText } from "../http/answer-text.ts";
import { fetchError } from "../status.ts";
import type { McpAttempt } from "./attempt.ts";
import { rewriteEvents } from "./event-stream.ts";
import { parseMessage } from "./message.ts";

/** The `fetch` under the SDK's client, which has no size cap or credentials of its own. */
export interface CappedFetch {
  fetch: (url: string | URL, init?: RequestInit) => Promise<Response>;
  /** Rejects when a reply breaks off, which the client would sit out until its timeout. */
  broken: Promise<never>;
  failure?: MaskError;
  /** Those of the last reply outside 2xx, which the client's error leaves out. */
  refusalHeaders?: Headers;
  /** A reply came as a stream, which may still be open. */
  streamed?: boolean;
  /**
   * Once set, results that come in a stream are put here by id, and the client gets an empty one.
   * Its own parser would round long integers, and a second copy of a large one would not fit.
   */
  results?: Map<unknown, unknown>;
  breakOff(why: string): MaskError;
  /** Waits briefly for the notice of a cancellation to go out. */
  flush(): Promise<unknown>;
}

const MAX_FAILURE_BYTES = 1024 * 1024;

export function cappedFetch({ server: { options }, call }: McpAttempt): CappedFetch {
  const { name, maxBytes = 16 * 1024 * 1024 } = options;
  const { promise: broken, reject } = Promise.withResolvers<never>();
  broken.catch(() => {});
  const stop = (error: MaskError): never => {
    reject((capped.failure = error));
    throw error;
  };
  const tooLarge = (): never =>
    stop(
      new MaskError("too_large", {
        detail: `${name} sent over ${maxBytes} bytes.`,
        uncertain: true,
      }),
    );

  const setAside = (data: string): string => {
    const message = parseMessage(data);
    if (!capped.results || !isRecord(message) || !isRecord(message.result)) return data;
    capped.results.set(message.id, message.result);
    return JSON.stringify({ ...message, result: {} });
  };

  let transport: typeof fetch | undefined;
  const send = async (url: string | URL, init: RequestInit = {}): Promise<Response> => {
    // Far cheaper in workerd than iterating.
    const sent: Record<string, string> = {};
    (init.headers as Headers).forEach((value, header) => (sent[header] = value));
    // Servers ping on a standing stream, and drop the session when the request that held it ends.
    if (init.method === "GET" && !sent["last-event-id"]) return new Response(null, { status: 405 });
    const headers = await connectionHeaders(options, call, sent).catch((error: MaskError) =>
      stop(error),
    );
    transport ??= connectionFetch(options, call);
    const response = await transport(url, { ...init, headers, redirect: "manual" }).catch(
      (error: unknown) => {
        // From renewing a credential.
        if (error instanceof MaskError && !init.signal?.aborted) stop(error);
        throw error;
      },
    );
    const broke = (error: unknown): never => {
      if (init.signal?.aborted) throw error;
      return stop(fetchError(name, error));
    };
    if (!response.ok) {
      capped.refusalHeaders = response.headers;
      const text = await failureText(response, MAX_FAILURE_BYTES);
      return Object.assign(response, { text: async () => text });
    }
    if (!response.body) return response;
    if (!response.headers.get("content-type")?.startsWith("text/event-stream")) {
      let text = (await readText(response, maxBytes).catch(broke)) ?? tooLarge();
      const take = async (): Promise<string> => {
        const whole = text;
        // So that a large text is not kept beside what is parsed from it.
        text = "";
        return whole;
      };
      const json = async (): Promise<unknown> => {
        const message = parseMessage(await take());
        if (message === undefined) throw capped.breakOff("the reply is not JSON");
        return message;
      };
      // The client reads a body through these two alone, and a second Response would cost more.
      return Object.assign(response, { text: take, json });
    }
    capped.streamed = true;
    const reader = response.body.getReader();
    const read = async (take: (chunk: Uint8Array) => void): Promise<void> => {
      if (!(await readCapped(reader, maxBytes, take).catch(broke))) tooLarge();
    };
    const cancel = (reason: unknown): Promise<void> => reader.cancel(reason);
    return new Response(rewriteEvents(read, cancel, setAside), response);
  };

  let last: Promise<unknown> | undefined;
  const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
  const capped: CappedFetch = {
    fetch: (url, init) => (last = send(url, init)),
    broken,
    breakOff(why) {
      reject(
        (capped.failure ??= new MaskError("unreachable", {
          detail: `${name}: ${why}`,
          uncertain: true,
        })),
      );
      return capped.failure;
    },
    flush: () => pause(10).then(() => Promise.race([last?.catch(() => {}), pause(2000)])),
  };
  return capped;
}
