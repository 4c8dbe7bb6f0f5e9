import { serve } from "toolmask";
import type { ServeOptions } from "toolmask";
import { keyEntry } from "./clients.ts";

/** Each key is its caller's name, but for `ada-reduced`, which is ada without her scope. */
const KEYS = [
  keyEntry("ada", "ada", ["files"]),
  keyEntry("ada-reduced", "ada", []),
  keyEntry("bob", "bob", ["files"]),
  keyEntry("host", "host", ["toolmask:host", "files"]),
];

/** A Worker in this process, as one isolate of it. Each call says which key it is made with. */
export function keyed(options: ServeOptions, env: object = {}) {
  const records: any[] = [];
  const worker = serve({ audit: (record) => void records.push(record), ...options });
  const allEnv = Object.assign(env, { TOOLMASK_API_KEYS: KEYS });
  const call = async (name: string, args: object = {}, key = "ada", headers: object = {}) => {
    const params = { name, arguments: args };
    const request = new Request("http://127.0.0.1/mcp", {
      method: "POST",
      headers: {
        authorization: `Bearer ${key}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        ...headers,
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
    });
    const body = await (await worker.fetch(request, allEnv)).text();
    const { result } = JSON.parse(
      body
        .trim()
        .split("\n")
        .at(-1)!
        .replace(/^data: /, ""),
    );
    const texts: string[] = result.content.flatMap((block: any) => block.text ?? []);
    return { ...result, texts, text: texts.join("\n"), data: result.structuredContent };
  };
  return { call, records };
}
