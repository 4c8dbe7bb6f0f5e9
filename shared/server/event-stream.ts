const EVENT_STREAM = "text/event-stream";

/** A way to the client while its call is still unanswered. */
export interface Events {
  send(message: object): void;
  /** Keeps proxies from closing a quiet stream. */
  keepAlive(): void;
  /** The client has hung up, or has its answer. */
  gone: boolean;
}

/** Gives what `answer` gives. The response becomes an event stream only if something is sent first. */
export function withEvents(answer: (events: Events) => Promise<Response>): Promise<Response> {
  const { promise, resolve, reject } = Promise.withResolvers<Response>();
  let stream: ReadableStreamDefaultController<Uint8Array> | undefined;
  let inner: ReadableStreamDefaultReader<Uint8Array> | undefined;

  const open = (): void => {
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => void (stream = controller),
      cancel(reason) {
        events.gone = true;
        return inner?.cancel(reason);
      },
    });
    const headers = { "content-type": EVENT_STREAM, "cache-control": "no-cache, no-transform" };
    resolve(new Response(body, { headers }));
  };
  const write = (chunk: string | Uint8Array): void => {
    if (!stream) open();
    if (!events.gone)
      stream!.enqueue(typeof chunk === "string" ? new TextEncoder().encode(chunk) : chunk);
  };
  const writeEvent = (json: string): void => write(`event: message\ndata: ${json}\n\n`);
  const events: Events = {
    send: (message) => writeEvent(JSON.stringify({ jsonrpc: "2.0", ...message })),
    keepAlive: () => write(":\n\n"),
    gone: false,
  };

  const finish = async (response: Response): Promise<void> => {
    // A stream comes back before its call has run, and so before it is known whether that asks.
    if (response.headers.get("content-type")?.startsWith(EVENT_STREAM)) {
      if (!stream) open();
      inner = response.body!.getReader();
      for (let read; !(read = await inner.read()).done;) write(read.value);
    } else if (stream) writeEvent(await response.text());
    else resolve(response);
    if (!events.gone) stream?.close();
    events.gone = true;
  };
  answer(events)
    .then(finish)
    .catch((error: unknown) => (stream ? stream.error(error) : reject(error)));
  return promise;
}
