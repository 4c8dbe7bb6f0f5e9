const wait = () => new Promise<void>((resolve) => setTimeout(resolve, 30_000));

export default {
  async fetch(request: Request) {
    if (request.url.endsWith("/headers")) await wait();
    // What came before the stall is valid by itself, so a cut body could pass for a whole one.
    const start = (controller: ReadableStreamDefaultController) =>
      controller.enqueue(new TextEncoder().encode("12"));
    return new Response(new ReadableStream({ start, pull: wait }));
  },
};
