import { callMask, defineMask, open } from "toolmask";
import type { MaskError, Operation } from "toolmask";
import * as v from "valibot";
import { startUpstream } from "../../support/upstream.ts";

// The files of one process share this module, so the server lasts as long as that process.
export const upstream = await startUpstream();

/** Has the upstream give this answer to every request. A body that is not text is sent as JSON. */
export function answer(status: number, body: unknown = "", headers = {}): void {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  upstream.reply((_, response) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(text),
  );
}

/** Calls an operation through a mask, and gives its result or its error. */
export function run(
  operation: Operation<any>,
  input: unknown = {},
  env = {},
): Promise<{ got?: unknown; error?: MaskError }> {
  const mask = defineMask({
    name: "relay",
    version: "1.0.0",
    description: "Calls one operation.",
    input: v.object({}),
    output: v.object({ got: open(v.unknown()) }),
    uses: { operation },
  }).run(async ({ call }) => ({ got: await call.operation(input) }));
  return callMask(mask, {}, { env }).catch((error: MaskError) => ({ error }));
}
