import { checkedAudience } from "../../mask/audience.ts";
import { recordRaw } from "../../mask/call.ts";
import { checkedCache, effectTraits, requireLabels } from "../../mask/operation.ts";
import type { Operation } from "../../mask/types.ts";
import { withDeadline } from "../../util/deadline.ts";
import { invalid } from "../../util/errors.ts";
import { readText } from "../../util/read-text.ts";
import { connectionFetch, connectionTraits, connectionValues } from "../connection.ts";
import { roughText } from "./answer-text.ts";
import { formatOf } from "./options.ts";
import type { DefineOperation, HttpOptions, OperationOptions } from "./options.ts";
import { buildRequest } from "./request.ts";
import type { Endpoint, Parts } from "./request.ts";
import { bodyReader } from "./response.ts";
import { send } from "./send.ts";

const METHODS = ["get", "head", "options", "post", "put", "patch", "delete"] as const;

export type Http = Record<(typeof METHODS)[number], DefineOperation>;

/** An HTTP API. Each of its methods makes an operation. */
export function http(upstream: HttpOptions): Http {
  const owner = `http ${upstream.name}`;
  requireLabels(owner, upstream.labels);
  if (typeof upstream.baseUrl === "string" && !/^https?:\/\/./.test(upstream.baseUrl)) {
    invalid(owner, "`baseUrl` must start with http:// or https://.");
  }
  const methods = METHODS.map((method) => [
    method,
    (path: string, options: OperationOptions = {}) =>
      operation(upstream, method.toUpperCase(), path, options),
  ]);
  return Object.fromEntries(methods) as Http;
}

/** The upstream with the credential of one operation. */
function withCredential(
  name: string,
  upstream: HttpOptions,
  options: OperationOptions,
): HttpOptions {
  const { auth = upstream.auth, upstreamScopes } = options;
  if (!upstreamScopes) return auth === upstream.auth ? upstream : { ...upstream, auth };
  if (!auth?.scoped) invalid(name, '`upstreamScopes` needs a credential from "toolmask/oauth".');
  return { ...upstream, auth: auth.scoped(upstreamScopes) };
}

function operation(
  shared: HttpOptions,
  method: string,
  path: string,
  options: OperationOptions,
): Operation<Parts> {
  const name = `${shared.name} ${method} ${path}`.trim();
  const upstream = withCredential(name, shared, options);
  const endpoint: Endpoint = {
    name,
    method,
    template: path.split(/\{([^{}]+)\}/),
    upstream,
    options,
  };
  if (!/^(\/[^?#]*)?$/.test(path))
    invalid(name, "the path must start with / and hold no query. Use `query`.");
  if (options.body && options.form) invalid(name, "set `body` or `form`, not both.");
  if ((options.body ?? options.form) && /^(GET|HEAD)$/.test(method))
    invalid(name, `a ${method} has no body.`);

  const effects = effectTraits(
    options.effect ?? (/^(GET|HEAD|OPTIONS)$/.test(method) ? "read" : "write"),
    {
      destructive: options.destructive,
      idempotent: options.idempotent ?? (/^(PUT|DELETE)$/.test(method) || undefined),
    },
  );
  const settings = { ...upstream, ...options };
  const { timeoutMs = 10_000, maxBytes = 8 * 1024 * 1024, redirectOrigins = [] } = settings;
  const retries = effects.idempotent ? (settings.retries ?? 2) : 0;
  const decode = formatOf(options.response)?.decode ?? (options.response ? readText : roughText);
  const readBody = bodyReader(name, effects.effect, settings);

  return {
    kind: "operation",
    name,
    upstream: upstream.name,
    ...effects,
    labels: settings.labels,
    audience: checkedAudience(name, settings, [
      shared.name,
      shared.baseUrl,
      ...Object.values(shared.query ?? {}),
      ...connectionValues(shared),
    ]),
    cache: checkedCache(name, effects.effect, options),
    timeoutMs,
    readsBody: !!options.response,
    route: { url: upstream.baseUrl, binding: upstream.binding, auth: upstream.auth },
    ...connectionTraits(upstream, { ...upstream.query, baseUrl: upstream.baseUrl }),
    invoke: (input, call) =>
      withDeadline(name, timeoutMs, call, async (signal) => {
        const deadline = Date.now() + timeoutMs;
        const request = await buildRequest(endpoint, input, call);
        const connect = (): typeof fetch => connectionFetch(upstream, call);
        const sending = {
          name,
          connect,
          signal,
          deadline,
          retries,
          maxBytes,
          decode,
          redirectOrigins,
        };
        return send(request, sending, (answer) => {
          recordRaw(call, answer.text);
          const body = readBody(answer, call);
          if (!options.full) return body;
          return { status: answer.status, headers: Object.fromEntries(answer.headers), body };
        });
      }),
  };
}
