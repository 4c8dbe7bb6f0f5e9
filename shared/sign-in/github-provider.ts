import { ClientSecretPost, protectedResourceRequest } from "oauth4webapi";
import * as v from "valibot";
import type { Env, Setting } from "../mask/setting.ts";
import { readConfig, secureUrl } from "../oauth/config.ts";
import type { Text } from "../oauth/config.ts";
import { invalid } from "../util/errors.ts";
import { authorizationUrl, redeemCode, requestOptions } from "./code-flow.ts";
import { lowerCase } from "./lower-case.ts";
import type { Provider } from "./options.ts";

export interface GithubProviderOptions {
  /** While it is empty, GitHub is not offered. */
  clientId: Text;
  clientSecret: Setting;
  /** Also asks for `read:org`, and gives the claim `organizations`. */
  organizations?: boolean;
  /** The address of a GitHub Enterprise Server. */
  url?: Text;
}

const GITHUB = "https://github.com";
const User = v.object({ id: v.number(), login: v.string() });
const Emails = v.array(
  v.object({ email: v.string(), primary: v.boolean(), verified: v.boolean() }),
);
const Organizations = v.array(v.object({ login: v.string() }));

/** Signs people in with their GitHub account. */
export function githubProvider(options: GithubProviderOptions): Provider {
  const { clientId, clientSecret, organizations } = options;
  if (clientId === undefined || clientSecret?.kind !== "secret")
    invalid("githubProvider", "set `clientId` and `clientSecret: secret(NAME)`.");
  const scopes = ["user:email", ...(organizations ? ["read:org"] : [])];
  const siteOf = (env: Env): string =>
    secureUrl(readConfig(options.url, env) || GITHUB, "GitHub's `url`").origin;

  return {
    name: "GitHub",
    scopes,
    issuer: (env) => readConfig(clientId, env) && siteOf(env),
    authorizationUrl: (attempt, env) =>
      authorizationUrl(`${siteOf(env)}/login/oauth/authorize`, attempt, {
        client_id: readConfig(clientId, env),
        scope: scopes.join(" "),
        ...(attempt.afreshAt && { prompt: "select_account" }),
      }),
    async person(attempt, answer, env) {
      const site = siteOf(env);
      const issuer = `${site}/login/oauth`;
      const server = { issuer, token_endpoint: `${issuer}/access_token` };
      const proof = ClientSecretPost(readConfig(clientSecret, env));
      const self = { id: readConfig(clientId, env), proof };
      const { access_token: token } = await redeemCode(server, self, attempt, answer);

      const get = async <Value>(path: string, schema: v.GenericSchema<Value>): Promise<Value> => {
        const url = new URL(
          `${site === GITHUB ? "https://api.github.com" : `${site}/api/v3`}${path}`,
        );
        const { headers, ...rest } = requestOptions(site);
        const sent = new Headers(headers);
        const response = await protectedResourceRequest(token, "GET", url, sent, null, rest);
        if (!response.ok) throw new Error(`${url.href} answered HTTP ${response.status}.`);
        return v.parse(schema, await response.json());
      };
      const [{ id, login }, emails, memberships] = await Promise.all([
        get("/user", User),
        get("/user/emails?per_page=100", Emails),
        organizations ? get("/user/orgs?per_page=100", Organizations) : undefined,
      ]);
      const address = emails.find(({ primary, verified }) => primary && verified)?.email;
      return {
        // A login can be given up, and then taken by someone else.
        sub: String(id),
        name: login,
        email: address && lowerCase(address),
        claims: { login, organizations: memberships?.map((one) => one.login.toLowerCase()) },
      };
    },
  };
}
