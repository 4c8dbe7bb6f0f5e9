import { addSecret, excerpt, readText, redactText } from "../../shared/tooling.ts";
import type { Step } from "../../shared/tooling.ts";

const TIMEOUT_MS = 60_000;
const MAX_BYTES = 16 * 2 ** 20;

/** The name for --allow-writes that lets a pack send more than GET. */
export const UPSTREAM = "upstream";

/** The API behind the tools, which a task's `request` steps reach directly. */
export interface Upstream {
  url: URL;
  headers: Record<string, string>;
}

/** Throws for an answer that says nothing of the upstream's state. */
export async function send(
  { request, body }: Extract<Step, { request: string }>,
  { url, headers }: Upstream,
): Promise<{ status: number; text: string }> {
  const [method, path] = request.split(" ");
  const secrets = new Set<string>();
  for (const value of Object.values(headers)) addSecret(secrets, value);
  try {
    const response = await fetch(url.href.replace(/\/$/, "") + path, {
      method,
      headers: { ...(body && { "content-type": "application/json" }), ...headers },
      body,
      // A followed redirect would take the key to another server.
      redirect: "error",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const { status } = response;
    const text = await readText(response, MAX_BYTES);
    if (text === undefined) throw new Error("its answer is over 16 MiB");
    if ([401, 403, 429].includes(status) || status >= 500)
      throw new Error(`HTTP ${status}. ${excerpt(text, secrets, 300)}`);
    return { status, text: redactText(text, secrets) };
  } catch (cause) {
    throw new Error(`${request} to ${url.origin} failed`, { cause });
  }
}
