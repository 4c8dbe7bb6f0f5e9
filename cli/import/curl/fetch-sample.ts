import { load } from "../../../shared/tooling.ts";
import { filledPath } from "./path-template.ts";
import type { CurlRequest } from "./read-command.ts";
import { MAX_BYTES, readSample, reasonOf } from "./read-sample.ts";
import type { Sample } from "./read-sample.ts";
import { isPlaceholder, isSecretName } from "./values.ts";

const TIMEOUT_MS = 30_000;
const SAVE = "Run it yourself, save its answer to a file, and pass that with --sample.";

/** Sends a GET as a Worker would, so that what works here works in the draft. */
export async function fetchSample(request: CurlRequest, isRead: boolean): Promise<Sample> {
  const { method, origin, query, login } = request;
  if (method !== "GET" || !isRead)
    throw new Error(`This ${method} is not sent: only a GET that reads is. ${SAVE}`);
  const path = filledPath(request.path);
  const named = [
    ...request.headers,
    ...query.filter(([name, value]) => isSecretName(name) || /^\{\w+\}$/.test(value)),
  ];
  const open =
    named.find(([, value]) => isPlaceholder(value))?.[0] ??
    (login?.some(isPlaceholder) ? "the login" : path === undefined && "a part of the path");
  if (open) {
    throw new Error(
      `The command has no value for ${open}, so it is not sent. Export its variable or put the value in, or pass a saved answer with --sample.`,
    );
  }
  const headers: Record<string, string> = { accept: "*/*", "user-agent": "toolmask" };
  if (login) headers.authorization = `Basic ${Buffer.from(login.join(":")).toString("base64")}`;
  for (const [name, value] of request.headers) {
    // The error of `fetch` would quote the value.
    if (/[^\t -~]/.test(value)) throw new Error(`The header ${name} is not one line of ASCII.`);
    headers[name] = value;
  }
  const search = query.map((pair) => pair.map(encodeURIComponent).join("=")).join("&");
  const url = `${origin}${path}${search && `?${search}`}`;

  const { send, readBody } = await load.sample();
  const sending = {
    name: `GET ${origin}`,
    connect: () => fetch,
    signal: AbortSignal.timeout(TIMEOUT_MS),
    deadline: Date.now() + TIMEOUT_MS,
    retries: 0,
    maxBytes: MAX_BYTES,
    redirectOrigins: [],
    async decode(response: Response, maxBytes: number) {
      const bytes = await readBody(response, maxBytes);
      return bytes && Buffer.from(bytes).toString("latin1");
    },
  };
  try {
    const answer = await send({ url, method, headers }, sending, (one) => one);
    if (answer.status >= 300) throw new Error(`${origin} answered HTTP ${answer.status}`);
    const type = answer.headers.get("content-type") ?? "";
    return {
      ...(await readSample(Buffer.from(answer.text, "latin1"), type)),
      headers: answer.headers,
    };
  } catch (error) {
    // oxlint-disable-next-line preserve-caught-error
    throw new Error(
      `The request gave no answer to draft from: ${reasonOf(error)}. Mend the command, or pass a saved answer with --sample.`,
    );
  }
}
