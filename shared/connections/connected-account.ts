import type { Env, Setting } from "../mask/setting.ts";
import type { SystemArg } from "../mask/types.ts";
import { readConfig, secureUrl, settingsOf } from "../oauth/config.ts";
import type { Text } from "../oauth/config.ts";
import type { Credential } from "../upstreams/connection.ts";
import { invalid } from "../util/errors.ts";
import type { Account, Provider } from "./account.ts";
import { accountCredential } from "./credential.ts";
import { USER } from "./owner.ts";

export interface ConnectedAccountOptions {
  /** People see it, and the redirect URI is `<Worker>/connections/<name>/callback`. */
  name: string;
  authorizeUrl: Text;
  tokenUrl: Text;
  /** Where tokens are withdrawn when a person disconnects (RFC 7009). */
  revokeUrl?: Text;
  clientId: Text;
  /** Left out for a public client. */
  clientSecret?: Setting;
  /** Where the client's secret goes. Default: "post", the request's body. */
  clientAuth?: "basic" | "post";
  /** For operations with no `upstreamScopes`. */
  scopes?: readonly string[];
  /** The upstream's URL as the server knows it (RFC 8707). */
  resource?: Text;
  /** Added to `authorizeUrl`, such as Google's `{ access_type: "offline" }`. */
  parameters?: Readonly<Record<string, string>>;
  /** How a host names the user. Default: the header `x-user-id`. */
  user?: SystemArg;
}

/** The Worker acts in each user's own account at a third party, once they have connected it. */
export function connectedAccount(options: ConnectedAccountOptions): Credential {
  const { name, authorizeUrl, tokenUrl, revokeUrl, clientId, clientSecret, resource } = options;
  if (!/^[\w-]{1,40}$/.test(name ?? ""))
    invalid("connectedAccount", '`name` must be up to 40 letters, digits, - and _, like "GitHub".');
  const owner = `connectedAccount ${name}`;
  if (!authorizeUrl || !tokenUrl || !clientId)
    invalid(owner, "set `authorizeUrl`, `tokenUrl` and `clientId`.");
  if (clientSecret && clientSecret.kind !== "secret")
    invalid(owner, "`clientSecret` must be secret(NAME).");

  const provider = (env: Env): Provider => {
    const read = (text?: Text): string | undefined => readConfig(text, env) || undefined;
    return {
      server: {
        issuer: secureUrl(read(tokenUrl)!, "`tokenUrl`").origin,
        authorization_endpoint: read(authorizeUrl),
        token_endpoint: read(tokenUrl),
        revocation_endpoint: read(revokeUrl),
      },
      clientId: read(clientId)!,
      clientSecret: read(clientSecret),
      clientAuth: options.clientAuth,
      resource: read(resource),
      parameters: options.parameters,
    };
  };
  const account: Account = {
    name,
    user: options.user ?? USER,
    ownClient: true,
    place: (env) => [tokenUrl, clientId, resource].map((text) => readConfig(text, env)).join(" "),
    provider,
  };
  const settings = settingsOf(authorizeUrl, revokeUrl, clientId, clientSecret, resource);
  return accountCredential(account, [tokenUrl, ...settings], options.scopes ?? []);
}
