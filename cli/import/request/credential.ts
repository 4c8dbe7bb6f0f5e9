import { follow } from "../openapi.ts";
import type { Description } from "../openapi.ts";
import { snake } from "../text.ts";
import type { Connection } from "../upstream.ts";
import type { Field } from "./field.ts";

const USUAL = /^(x_)?(token|(access|auth|api)_?(token|key))$/;
const SAYS_SO = /^(your |the |an? )?(authentication|auth|api|access|oauth2?) (token|key)\b/i;

/**
 * For a field that repeats the credential: the secret that fills it, or null if the API can do
 * without it. A body's `token` may be for another service, so there the description must say so.
 */
export function repeatedCredential(
  api: Description,
  { key }: Connection,
  field: Field,
): string | null | undefined {
  if (!key) return undefined;
  const name = snake(field.wire);
  const schemes = Object.values(api.components?.securitySchemes ?? {}).map((scheme) =>
    follow(api, scheme),
  );
  const same = name.replace(/^x_/, "") === snake(key.name ?? "").replace(/^x_/, "");
  const outside = /^(query|headers|cookies)$/.test(field.place);
  const said = SAYS_SO.test(field.description!);
  const usual = USUAL.test(name) && (said || (outside && name !== "token"));
  if (!usual && !(same && (outside || said))) return undefined;
  if (!field.required) return null;
  // A bearer token may be sent in only one way, and a second scheme is an alternative to the first.
  const spare = key.bearer || schemes.some((one) => one.in === "query" && one.name === field.wire);
  return field.place === "query" && !key.inUrl && spare ? null : key.secret;
}
