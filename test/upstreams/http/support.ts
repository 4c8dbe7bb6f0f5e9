import { callMask, defineMask, open } from "toolmask";
import type { MaskError, Operation } from "toolmask";
import * as v from "valibot";
import { afterAll } from "vitest";
import { startUpstream } from "../../support/upstream.ts";

export const upstream = await startUpstream();
afterAll(upstream.close);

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
