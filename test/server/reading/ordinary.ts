/** A response whose body is no byte stream, and comes a byte at a time. */
export function ordinary(): Response {
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      for (const byte of new TextEncoder().encode("Málaga"))
        controller.enqueue(Uint8Array.of(byte));
      controller.close();
    },
  });
  return new Response(body);
}
