import { defineMask, narrow, open, serve } from "toolmask";
import type { Mask } from "toolmask";
import { mcp } from "toolmask/mcp";
import * as v from "valibot";

/** A mask that gives back the arguments that it gets. */
export function echo(entries: v.ObjectEntries): Mask {
  const output = v.object({ got: open(v.unknown()) });
  const definition = { name: "t", version: "1.0.0", description: "T.", output };
  return defineMask({ ...definition, input: v.object(entries) }).run(({ input }) => ({
    got: input,
  })) as Mask;
}

/** A mask over a pinned tool, which checks its arguments and gives `result` or `{ got }`. */
export function pinned(schema: object, more: object = {}, result?: object): Mask {
  const inputSchema = { type: "object", ...schema };
  const lock = { format: 1, tools: { t: { description: "T.", inputSchema, ...more } } } as const;
  const { t } = mcp({ name: "s", url: "http://127.0.0.1:9", lock, labels: [] }).tools;
  const invoke = async (got: unknown) => ({
    content: [{ type: "text", text: JSON.stringify({ got }) }],
    structuredContent: result,
  });
  return narrow({ ...t, invoke: invoke as never }) as Mask;
}

async function request(mask: Mask, method: string, params: string) {
  const headers = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const body = `{"jsonrpc":"2.0","id":1,"method":"${method}","params":${params}}`;
  const worker = serve({ masks: [mask], auth: "public", audit: () => {} });
  const url = "http://localhost/mcp";
  const response = await worker.fetch(new Request(url, { method: "POST", headers, body }));
  return (await response.json()).result;
}

export async function listed(mask: Mask) {
  return (await request(mask, "tools/list", "{}")).tools[0];
}

/** What the mask got, or the text of its refusal. Arguments given as text are sent as written. */
export async function call(mask: Mask, args: object | string) {
  const json = typeof args === "string" ? args : JSON.stringify(args);
  const { isError, content } = await request(
    mask,
    "tools/call",
    `{"name":"t","arguments":${json}}`,
  );
  return isError ? content[0].text : JSON.parse(content[0].text).got;
}
