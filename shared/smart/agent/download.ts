import { Buffer } from "node:buffer";
import { MaskError } from "../../mask/errors.ts";
import { effectTraits } from "../../mask/operation.ts";
import {
  connectionFetch,
  connectionHeaders,
  connectionTraits,
  parseUrl,
  readValue,
} from "../../upstreams/connection.ts";
import { withDeadline } from "../../upstreams/deadline.ts";
import type { A2aOptions } from "./a2a.ts";
import type { Agent } from "./state.ts";

/** The agent names the URL, so only its own origin is asked, and no redirect is followed. */
export function download(options: A2aOptions & { timeoutMs: number }): Agent["download"] {
  const name = `${options.name} download`;
  return {
    kind: "operation",
    name,
    upstream: options.name,
    ...effectTraits("read", {}),
    labels: options.labels,
    timeoutMs: options.timeoutMs,
    route: options,
    ...connectionTraits(options, { url: options.url }),
    invoke: ({ url, maxBytes }, call) =>
      withDeadline(name, options.timeoutMs, call, async (signal) => {
        const home = parseUrl(readValue(options.url, call)!, options.name);
        const file = URL.parse(url, home);
        if (file?.origin !== home.origin || file.protocol !== home.protocol)
          throw new MaskError("refused", {}, "It is not on the agent's own server.");
        const headers = await connectionHeaders(options, call, {});
        const send = connectionFetch(options, call);
        const { ok, status, body } = await send(file.href, { headers, redirect: "manual", signal });
        if (!ok) {
          await body?.cancel();
          throw new MaskError("status", { status }, `Its download gave HTTP ${status}.`);
        }
        const chunks: Uint8Array[] = [];
        let size = 0;
        for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
          size += chunk.length;
          if (size > maxBytes) throw new MaskError("too_large", {}, "It is too large.");
          chunks.push(chunk);
        }
        return Buffer.concat(chunks).toString("base64");
      }),
  };
}
