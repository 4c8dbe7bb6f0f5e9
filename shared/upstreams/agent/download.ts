import { effectTraits } from "../../mask/operation.ts";
import { withDeadline } from "../../util/deadline.ts";
import { MaskError } from "../../util/errors.ts";
import { readBody, readText } from "../../util/read-text.ts";
import {
  connectionFetch,
  connectionHeaders,
  connectionTraits,
  parseUrl,
  readValue,
} from "../connection.ts";
import { statusError } from "../status.ts";
import { isTextual, toBase64 } from "./content.ts";
import type { Content } from "./content.ts";
import type { A2aOptions, Agent } from "./state.ts";

/** A charset that only the download declares is lost in base64, so such text is decoded here. */
async function content(
  response: Response,
  mediaType: string,
  maxBytes: number,
): Promise<string | Content> {
  const byResponse = isTextual(mediaType) && !/charset/i.test(mediaType);
  const body = await (byResponse ? readText : readBody)(response, maxBytes);
  if (body === undefined) throw new MaskError("too_large", {}, "It is too large.");
  return typeof body === "string" ? { text: body } : toBase64(body);
}

/** The agent names the URL, so only its own origin is asked, and no redirect is followed. */
export function download(
  options: A2aOptions & { timeoutMs: number },
): NonNullable<Agent["download"]> {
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
    invoke: ({ url, mediaType, maxBytes }, call) =>
      withDeadline(name, options.timeoutMs, call, async (signal) => {
        const home = parseUrl(readValue(options.url, call)!, options.name);
        const file = URL.parse(url, home);
        if (file?.origin !== home.origin || file.protocol !== home.protocol)
          throw new MaskError("refused", {}, "It is not on the agent's own server.");
        const headers = await connectionHeaders(options, call, {});
        const send = connectionFetch(options, call);
        const response = await send(file.href, { headers, redirect: "manual", signal });
        if (response.ok) return content(response, mediaType, maxBytes);
        await response.body?.cancel();
        const { kind, facts } = statusError({ status: response.status, headers: response.headers });
        throw new MaskError(kind, facts, `Its download gave HTTP ${response.status}.`);
      }),
  };
}
