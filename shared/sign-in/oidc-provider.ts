import * as client from "oauth4webapi";
import type { Env, Setting } from "../mask/setting.ts";
import { readConfig, secureUrl } from "../oauth/config.ts";
import type { Text } from "../oauth/config.ts";
import { invalid, MaskError } from "../util/errors.ts";
import { authorizationUrl, redeemCode, requestOptions } from "./code-flow.ts";
import { lowerCase } from "./lower-case.ts";
import type { Provider } from "./options.ts";

export interface OidcProviderOptions {
  /** While it is empty, the provider is not offered. */
  issuer: Text;
  clientId: Text;
  clientSecret: Setting;
  /** Where the client's id and secret go. Default: "basic", the Authorization header. */
  clientAuth?: "basic" | "post";
  /** Asked for beside `openid`. Default: `email` and `profile`. */
  scopes?: readonly string[];
  /** As the button names it. Default: "single sign-on". */
  name?: string;
  /** The account page needs a new log-in at the provider, and its proof in `auth_time`. Default: true. */
  loginForPage?: boolean;
}

const CLOCK_TOLERANCE_MS = 30_000;

/** Signs people in at an OpenID Connect provider. */
export function oidcProvider(options: OidcProviderOptions): Provider {
  const { issuer, clientId, clientSecret, name = "single sign-on", loginForPage = true } = options;
  if (issuer === undefined || !clientId || clientSecret?.kind !== "secret")
    invalid("oidcProvider", "set `issuer`, `clientId` and `clientSecret: secret(NAME)`.");
  const scopes = [...new Set(["openid", ...(options.scopes ?? ["email", "profile"])])];
  const prove = options.clientAuth === "post" ? client.ClientSecretPost : client.ClientSecretBasic;

  const discover = async (env: Env): Promise<client.AuthorizationServer> => {
    const url = secureUrl(readConfig(issuer, env), "The OIDC issuer");
    const response = await client.discoveryRequest(url, requestOptions(url.href));
    return client.processDiscoveryResponse(url, response);
  };

  return {
    name,
    scopes,
    issuer: (env) => readConfig(issuer, env),
    async authorizationUrl(attempt, env) {
      const { authorization_endpoint: endpoint = "" } = await discover(env);
      return authorizationUrl(secureUrl(endpoint, "Its authorization_endpoint").href, attempt, {
        client_id: readConfig(clientId, env),
        scope: scopes.join(" "),
        nonce: attempt.nonce,
        ...(attempt.afreshAt && loginForPage && { prompt: "login", max_age: "0" }),
      });
    },
    async person(attempt, answer, env) {
      const server = await discover(env);
      const id = readConfig(clientId, env);
      const self = { id, proof: prove(readConfig(clientSecret, env)), nonce: attempt.nonce };
      const tokens = await redeemCode(server, self, attempt, answer);
      const ofToken = client.getValidatedIdTokenClaims(tokens)!;
      // Whoever drives the browser can take `prompt` out of the URL, but not change the token.
      const loggedInAt = (ofToken.auth_time ?? 0) * 1000;
      if (loginForPage && attempt.afreshAt && loggedInAt < attempt.afreshAt - CLOCK_TOLERANCE_MS) {
        const detail =
          "The ID token's auth_time shows no new log-in. If the provider cannot ask for one, set `loginForPage: false`.";
        throw new MaskError("config", { detail });
      }
      // Many providers put the e-mail address and the groups only there.
      const told = server.userinfo_endpoint
        ? await userInfo(server, { client_id: id }, tokens.access_token, ofToken.sub)
        : undefined;
      const claims: Record<string, unknown> = { ...ofToken, ...told };
      // Each source vouches only for the address that it gives itself.
      const verified = [told, ofToken].find((one) => one?.email_verified === true)?.email;
      return {
        sub: ofToken.sub,
        name: typeof claims.name === "string" ? claims.name : undefined,
        email: typeof verified === "string" ? lowerCase(verified) : undefined,
        claims,
      };
    },
  };
}

async function userInfo(
  server: client.AuthorizationServer,
  self: client.Client,
  token: string,
  sub: string,
): Promise<client.UserInfoResponse> {
  const response = await client.userInfoRequest(server, self, token, requestOptions(server.issuer));
  return client.processUserInfoResponse(server, self, sub, response);
}
