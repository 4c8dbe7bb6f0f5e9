import * as client from "oauth4webapi";
import type { Setting } from "../mask/setting.ts";
import type { Call } from "../mask/types.ts";
import type { Credential } from "../upstreams/connection.ts";
import { statusError } from "../upstreams/status.ts";
import type { Answer } from "../upstreams/status.ts";
import { boundedCache } from "../util/bounded-cache.ts";
import { invalid, MaskError } from "../util/errors.ts";
import { readText } from "../util/read-text.ts";
import { addSecret } from "../util/secrets.ts";
import { readConfig, secureUrl, settingsOf, TIMEOUT_MS } from "./config.ts";
import type { Text } from "./config.ts";
import { renewable } from "./renewable.ts";
import type { Obtained } from "./renewable.ts";
import { callerTokens } from "./token-caller.ts";
import { requestOptions, tokensIn, usableSeconds } from "./token-endpoint.ts";

export interface GrantOptions {
  tokenUrl: Text;
  clientId: Text;
  clientSecret: Setting;
  /** Where the client's id and secret go. Default: "basic", the Authorization header. */
  clientAuth?: "basic" | "post";
  /** For operations with no `upstreamScopes`. */
  scopes?: readonly string[];
  /** The upstream as the server knows it: by name, or by URL (RFC 8707). */
  audience?: Text;
  resource?: Text;
}

interface Grant {
  type: string;
  parameters: (call: Call) => Record<string, string>;
}

const EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
const ACCESS_TOKEN = "urn:ietf:params:oauth:token-type:access_token";
const DEFAULT_LIFE_S = 300;
const MAX_BYTES = 1024 * 1024;

/** The Worker acts as itself. */
export function clientCredentials(options: GrantOptions): Credential {
  return credential(options, { type: "client_credentials", parameters: () => ({}) });
}

/** The Worker acts as the signed-in caller (RFC 8693). */
export function tokenExchange(options: GrantOptions): Credential {
  return credential(options, {
    type: EXCHANGE,
    parameters({ caller, secrets }) {
      const token = callerTokens.get(caller);
      if (!token) {
        const prompt = "This tool acts as the signed-in user, so it needs an OAuth sign-in.";
        throw new MaskError("forbidden", {}, `${prompt} Do not retry; tell the user.`);
      }
      addSecret(secrets, token);
      return {
        subject_token: token,
        subject_token_type: ACCESS_TOKEN,
        requested_token_type: ACCESS_TOKEN,
      };
    },
  });
}

function credential(options: GrantOptions, grant: Grant): Credential {
  const { tokenUrl, clientId, clientSecret, audience, resource } = options;
  if (!tokenUrl || !clientId || clientSecret?.kind !== "secret")
    invalid("OAuth credential", "set `tokenUrl`, `clientId` and `clientSecret: secret(NAME)`.");
  const values = settingsOf(tokenUrl, clientId, clientSecret, audience, resource);
  const cache = boundedCache<string>();
  const scoped = (scopes: readonly string[]): Credential => {
    const scope = [...new Set(scopes)].sort().join(" ");
    const tokens = renewable((call) => {
      const read = (text?: Text): string => readConfig(text, call.env);
      const all = { scope, audience: read(audience), resource: read(resource) };
      const form = Object.entries({ ...all, ...grant.parameters(call) }).filter(([, one]) => one);
      const ask = { url: read(tokenUrl), id: read(clientId), secret: read(clientSecret), form };
      // By the caller's token, as two tokens of one user may be for different tenants.
      return { cache, key: JSON.stringify(ask), obtain: () => obtain(options, grant, ask, call) };
    });
    return { values, scoped, asCaller: grant.type === EXCHANGE, ...tokens };
  };
  return scoped(options.scopes ?? []);
}

async function obtain(
  { clientAuth }: GrantOptions,
  { type }: Grant,
  { url, id, secret, form }: { url: string; id: string; secret: string; form: string[][] },
  call: Call,
): Promise<Obtained> {
  const endpoint = secureUrl(url, "`tokenUrl`");
  const server = { issuer: endpoint.origin, token_endpoint: url };
  const self = { client_id: id };
  const proof = (clientAuth === "post" ? client.ClientSecretPost : client.ClientSecretBasic)(
    secret,
  );
  addSecret(call.secrets, secret);
  let answered: Answer | undefined;
  try {
    const options = requestOptions(TIMEOUT_MS);
    const response = await client.genericTokenEndpointRequest(
      server,
      self,
      proof,
      type,
      form,
      options,
    );
    const { status } = response;
    const text = await readText(response, MAX_BYTES).catch((error: unknown) => {
      // A body that breaks off is a lost connection, but one that cannot be decoded has arrived.
      if (error instanceof MaskError) answered = { status };
      throw error;
    });
    answered = { status, text };
    if (text === undefined) throw new Error(`it sent over ${MAX_BYTES} bytes`);
    const token = await tokensIn(server, self, status, JSON.parse(text));
    if (token.token_type !== "bearer") throw new Error("it is not a bearer token");
    if (token.access_token === callerTokens.get(call.caller))
      throw new Error("it is the caller's own token, which never goes upstream");
    const life = token.expires_in ?? DEFAULT_LIFE_S;
    return { secret: token.access_token, keepMs: usableSeconds(life) * 1000 };
  } catch (error) {
    const code = error instanceof client.ResponseBodyError ? error.error : undefined;
    // A parser's message quotes the body, which may hold a token.
    const why = code ?? (error instanceof SyntaxError ? "not JSON" : String(error));
    const from = endpoint.origin + (answered ? `, HTTP ${answered.status}` : "");
    const detail = `No token from ${from}: ${why}`;
    if (!answered) throw new MaskError("unreachable", { detail });
    const failure = statusError(answered, { detail }, "token");
    const denied = /^(invalid_(grant|request|scope)|access_denied)$/.test(code ?? "");
    if (failure.kind !== "config" || type !== EXCHANGE || !denied) throw failure;
    const prompt =
      "The sign-in service did not let this user do that. Do not retry; tell the user.";
    throw new MaskError("forbidden", { detail }, prompt);
  }
}
