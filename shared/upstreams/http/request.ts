import type * as v from "valibot";
import type { Call } from "../../mask/types.ts";
import { check, valueOrThrow } from "../../schema/shape.ts";
import { MaskError } from "../../util/errors.ts";
import { connectionHeaders, parseUrl, readValue } from "../connection.ts";
import { encodeBody, encodeForm } from "./body.ts";
import { formatOf } from "./options.ts";
import type { HttpOptions, OperationOptions } from "./options.ts";
import { encode, inline, pairs } from "./styles.ts";

/** An operation's whole definition. */
export interface Endpoint {
  name: string;
  method: string;
  /** The path, split so that every second part is a parameter's name. */
  template: string[];
  upstream: HttpOptions;
  options: OperationOptions;
}

export interface Outgoing {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string | Blob;
}

type Fields = Record<string, unknown>;
export type Parts = Partial<Record<"path" | "query" | "headers" | "cookies" | "form", Fields>> & {
  body?: unknown;
};

export async function buildRequest(
  endpoint: Endpoint,
  input: Parts,
  call: Call,
): Promise<Outgoing> {
  const { method, upstream, options } = endpoint;
  const part = (key: keyof Parts, absent?: Fields): Fields | undefined => {
    const schema: v.GenericSchema | undefined = options[key];
    if (!schema) return undefined;
    const given = input[key] === undefined && "entries" in schema ? absent : input[key];
    return valueOrThrow(
      check(schema, given),
      "internal",
      `The ${key} of ${endpoint.name}`,
    ) as Fields;
  };

  const path = fillPath(endpoint, part("path", {}) ?? input.path ?? {});
  const query = part("query", {});
  const url = buildUrl(upstream, path, query ? pairs(query, options.styles?.query) : [], call);

  const headers: Record<string, string> = {
    // Some services refuse a request for JSON where they have no body to send.
    accept:
      options.response === "text"
        ? "*/*"
        : options.response
          ? (formatOf(options.response)?.accept ?? "application/json")
          : "application/json, */*;q=0.1",
  };
  const own = part("headers", {});
  for (const name in own) {
    const value = own[name];
    if (value === undefined || value === null) continue;
    headers[name.toLowerCase()] = inline(name, value, String, options.styles?.headers?.[name]);
  }
  const cookies = options.cookies && pairs(part("cookies", {}) ?? {}, options.styles?.cookies);
  if (cookies?.length) headers.cookie = cookies.join("; ");
  const form = part("form", {});
  const value = part("body", {});
  await connectionHeaders(upstream, call, headers);
  const type = options.contentType ?? headers["content-type"];
  const encoded = form
    ? await encodeForm(form, options.styles?.form, type)
    : encodeBody(value, type);
  if (encoded) headers["content-type"] = encoded[1];
  return { url, method, headers, body: encoded?.[0] };
}

function fillPath({ template, options }: Endpoint, values: Fields): string {
  let path = template[0]!;
  for (let index = 1; index < template.length; index += 2) {
    const name = template[index]!;
    const slashes = options.slashes?.[name];
    const escape = (text: string): string => segment(name, text, slashes);
    const filled = inline(name, values[name] ?? "", escape, options.styles?.path?.[name]);
    // An empty list gives no text for `segment` to refuse.
    path += (/^\.?$/.test(filled) ? escape("") : filled) + template[index + 1]!;
  }
  return path;
}

/** Dot segments are refused even where they would be encoded, since many servers decode first. */
function segment(name: string, text: string, slashes?: "keep" | "encode"): string {
  if (/^\w[\w.-]*$/.test(text)) return text;
  const steps = text.split(/[/\\]/);
  const problem =
    steps.length > 1 && !slashes
      ? "must not hold a slash"
      : steps.some((step) => /^(\.|%2e){0,2}$/i.test(step))
        ? `must not be empty, "." or ".."${slashes ? ", nor have such a part" : ""}`
        : undefined;
  if (problem) throw new MaskError("input", {}, `The value for ${name} ${problem}.`);
  return slashes === "keep" ? text.split("/").map(encode).join("/") : encode(text);
}

interface Base {
  text: string;
  url: string;
  query: string[];
}

const bases = new WeakMap<HttpOptions, Base>();

function baseOf(upstream: HttpOptions, call: Call): Base {
  const text = readValue(upstream.baseUrl, call)!;
  let base = bases.get(upstream);
  if (base?.text !== text) {
    const { origin, pathname, search } = parseUrl(text, upstream.name);
    base = { text, url: origin + pathname, query: search ? search.slice(1).split("&") : [] };
    bases.set(upstream, base);
  }
  return base;
}

function buildUrl(upstream: HttpOptions, path: string, own: string[], call: Call): string {
  const base = baseOf(upstream, call);
  const url = path && base.url.endsWith("/") ? base.url + path.slice(1) : base.url + path;
  const query =
    upstream.query || base.query.length > 0 ? withFixed(own, base, upstream, call) : own;
  return query.length > 0 ? `${url}?${query.join("&")}` : url;
}

/** A call must not shadow a value that the upstream fixes, such as the tenant. */
function withFixed(own: string[], base: Base, upstream: HttpOptions, call: Call): string[] {
  const fixed = [...base.query];
  for (const name in upstream.query)
    fixed.push(...pairs({ [name]: readValue(upstream.query[name]!, call) }));
  const nameOf = (pair: string): string => pair.split(/=|%5B/, 1)[0]!;
  return [...own.filter((pair) => !fixed.some((one) => nameOf(one) === nameOf(pair))), ...fixed];
}
