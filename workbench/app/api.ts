import { hc } from "hono/client";
import type { ClientRequestOptions } from "hono/client";
import type { Api } from "../../shared/registry/api.ts";
import type { Refusal } from "../../shared/registry/records.ts";
import { searchOf } from "./navigation.ts";
import { key } from "./session.ts";

export type { Listed } from "../../shared/registry/api.ts";

/** The gateway's own URL, with its last slash. Under `toolmask dev` it has a prefix. */
export const GATEWAY = new URL("..", location.href).href;

export const api = hc<Api>(GATEWAY, {
  // A header, where a cookie would also go with other sites' requests.
  headers: () => ({ authorization: `Bearer ${key.peek()}`, "x-toolmask-raw": "1" }),
}).registry.api;

/** A refusal. `more` is the rest of the API's `error`, such as its findings. */
export class ApiError extends Error {
  readonly status: number;
  readonly more: Omit<Refusal, "message">;

  constructor(status: number, message: string, more: Omit<Refusal, "message"> = {}) {
    super(message);
    this.status = status;
    this.more = more;
  }
}

/** The options of a request with a query. The API's types do not name those. */
export function withQuery(query: Record<string, string | undefined>): ClientRequestOptions {
  return {
    fetch: (url: string, init: RequestInit) => fetch(url + searchOf(query), init),
  } as ClientRequestOptions;
}

/** A request's path parameters. hono's client does not encode them. */
export function at<Name extends string>(
  values: Record<Name, string | number>,
): { param: Record<Name, string> } {
  const encoded = Object.entries<string | number>(values).map(([name, value]) => [
    name,
    encodeURIComponent(value),
  ]);
  return { param: Object.fromEntries(encoded) as Record<Name, string> };
}

type Sent<Body> = Promise<{ ok: boolean; status: number; json(): Promise<Body> }>;

/** The body of a request's answer. It throws an `ApiError` for any failure. */
export async function answer<Body>(request: Sent<Body>): Promise<Body> {
  const response = await request.catch(() => {
    throw new ApiError(0, "The gateway cannot be reached. Try again.");
  });
  const body = await response.json().catch(() => undefined);
  if (response.ok && body !== undefined) return body;
  if (response.status === 401) key.value = null;
  const { message = `The gateway answered with status ${response.status}.`, ...more } =
    (body as { error?: { message?: string } } | undefined)?.error ?? {};
  throw new ApiError(response.status, message, more);
}
