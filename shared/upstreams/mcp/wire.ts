import { MaskError } from "../../mask/errors.ts";
import { connectionFetch, connectionHeaders } from "../connection.ts";
import { readText } from "../../util/read-text.ts";
import type { Visit } from "./link.ts";

/** The `fetch` under the SDK's client, which has no size cap or credentials of its own. */
export interface Wire {
  fetch: (url: string | URL, init?: RequestInit) => Promise<Response>;
  /** Rejects when a reply breaks off, which the client would sit out until its timeout. */
  broken: Promise<never>;
  failure?: MaskError;
  /** A reply came as a stream, which may still be open. */
  streamed?: boolean;
  breakOff(why: string): MaskError;
  /** Waits briefly for the notice of a cancellation to go out. */
  flush(): Promise<unknown>;
}

export function openWire({ server: { options }, call }: Visit): Wire {
  const { name, maxBytes = 16 * 1024 * 1024 } = options;
  const { promise: broken, reject } = Promise.withResolvers<never>();
  broken.catch(() => {});
  const stop = (error: MaskError): never => {
    reject((wire.failure = error));
    throw error;
  };
  const tooLarge = (): never =>
    stop(
      new MaskError("too_large", {
        detail: `${name} sent over ${maxBytes} bytes.`,
        uncertain: true,
      }),
    );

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
    if (!response.body) return response;
    if (!response.headers.get("content-type")?.startsWith("text/event-stream")) {
      const text = (await readText(response, maxBytes)) ?? tooLarge();
      // The client reads a body through these two alone, and a second Response would cost more.
      return Object.assign(response, {
        text: async () => text,
        json: async () => JSON.parse(text) as unknown,
      });
    }
    wire.streamed = true;
    const reader = response.body.getReader();
    let size = 0;
    const counted = new ReadableStream<Uint8Array>({
      async pull(controller) {
        const { done, value } = await reader.read().catch((error: unknown) => {
          throw init.signal?.aborted ? error : wire.breakOff(String(error));
        });
        if (done) controller.close();
        else if ((size += value.length) > maxBytes) tooLarge();
        else controller.enqueue(value);
      },
      cancel: (reason) => reader.cancel(reason),
    });
    return new Response(counted, response);
  };

  let last: Promise<unknown> | undefined;
  const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
  const wire: Wire = {
    fetch: (url, init) => (last = send(url, init)),
    broken,
    breakOff(why) {
      reject(
        (wire.failure ??= new MaskError("unreachable", {
          detail: `${name}: ${why}`,
          uncertain: true,
        })),
      );
      return wire.failure;
    },
    flush: () => pause(10).then(() => Promise.race([last?.catch(() => {}), pause(2000)])),
  };
  return wire;
}
