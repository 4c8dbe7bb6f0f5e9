import { readSetting } from "../mask/setting.ts";
import type { Setting } from "../mask/setting.ts";
import type { SystemArg } from "../mask/types.ts";
import { readConfig, settingsOf } from "../oauth/config.ts";
import type { Text } from "../oauth/config.ts";
import type { Credential } from "../upstreams/connection.ts";
import type { McpUpstream } from "../upstreams/mcp/options.ts";
import { invalid, MaskError } from "../util/errors.ts";
import type { Account } from "./account.ts";
import { accountCredential } from "./credential.ts";
import { USER } from "./owner.ts";

export interface McpAccountOptions {
  /** For tools with no `upstreamScopes`. Default: those that the server asks for. */
  scopes?: readonly string[];
  /** A client that you have registered, for a server that lets none register itself. */
  client?: { issuer: Text; id: Text; secret?: Setting };
  /** How a host names the user. Default: the header `x-user-id`. */
  user?: SystemArg;
}

/** Each user's own account at an MCP server that needs OAuth. The server says where they sign in. */
export function mcpAccount({
  scopes = [],
  client,
  user = USER,
}: McpAccountOptions = {}): Credential {
  if (client && !(client.issuer && client.id && (client.secret?.kind ?? "secret") === "secret"))
    invalid(
      "mcpAccount",
      "`client` needs `issuer` and `id`, and any `secret` must be secret(NAME).",
    );
  const settings = settingsOf(client?.issuer, client?.id, client?.secret);

  const forServer = ({ name, url, binding }: McpUpstream["options"]): Credential => {
    const account: Account = {
      name,
      user,
      ownClient: Boolean(client),
      place: (env) =>
        [url, client?.issuer, client?.id].map((one) => readConfig(one, env)).join(" "),
      async discover(env, wanted, back) {
        // The SDK's client is large, so it loads when somebody connects and not at start-up.
        const { discover } = await import("./discover.ts");
        const server = {
          url: readConfig(url, env),
          binding: binding && readSetting(binding, env),
          client: client && {
            issuer: readConfig(client.issuer, env),
            id: readConfig(client.id, env),
          },
        };
        return discover(server, wanted, back);
      },
      provider: (env, discovered) =>
        client?.secret
          ? { ...discovered!, clientSecret: readConfig(client.secret, env) }
          : discovered!,
    };
    return accountCredential(account, settings, scopes);
  };
  return {
    values: [],
    forServer,
    headers() {
      const detail = "mcpAccount() is for mcp(). Give any other upstream connectedAccount().";
      throw new MaskError("config", { detail });
    },
  };
}
