import type { Call } from "../mask/types.ts";
import type { Credential, Value } from "../upstreams/connection.ts";
import { invalid } from "../util/errors.ts";
import { addSecret } from "../util/secrets.ts";
import { isScope } from "./account.ts";
import type { Account } from "./account.ts";
import { invite } from "./ask.ts";
import { cachedGrant, covers, storedGrant } from "./grant.ts";
import type { Grant } from "./grant.ts";
import { connections } from "./slot.ts";

const MAX_CHALLENGED = 50;

/** The credential that sends each caller's own token. `settings` are what the account reads. */
export function accountCredential(
  account: Account,
  settings: readonly Value[],
  scopes: readonly string[],
): Credential {
  const owner = `The ${account.name} account`;
  const { user } = account;
  if (user?.kind !== "system" || !user.identity)
    invalid(owner, "`user` must be a system argument of the request that is not `harmless`.");
  if (!Array.isArray(scopes) || !scopes.every(isScope))
    invalid(owner, 'scopes must be a list with no spaces in them, such as ["read", "write"].');

  const required = async (call: Call, grant?: Grant, needed = scopes): Promise<Grant> => {
    if (!covers(grant, needed)) throw (await invite(call, account, needed)).error;
    addSecret(call.secrets, grant.accessToken);
    return grant;
  };
  const grantOf = async (call: Call): Promise<Grant> => {
    const cached = cachedGrant(call, account);
    return required(call, covers(cached, scopes) ? cached : await storedGrant(call, account));
  };

  return {
    values: settings,
    wants: { account, scopes },
    connections,
    scoped: (others) => accountCredential(account, settings, others),
    headers: async (call) => ({ authorization: `Bearer ${(await grantOf(call)).accessToken}` }),
    accountId: async (call) => (await grantOf(call)).id,
    // Both refusals mean that nothing was done, so even a write may go again.
    wrap: (send, call) => async (url, init) => {
      const response = await send(url, init);
      const challenged = challengedScopes(response);
      if (response.status !== 401 && !challenged) return response;
      const headers = init!.headers as Record<string, string>;
      const sent = headers.authorization!.slice("Bearer ".length);
      const found = await storedGrant(call, account, challenged ? undefined : sent);
      const { accessToken } = await required(call, found, challenged);
      if (accessToken === sent) return response;
      response.body?.cancel().catch(() => {});
      // In place, so that later attempts and redirects carry the fresh one too.
      headers.authorization = `Bearer ${accessToken}`;
      return send(url, init);
    },
  };
}

/** The scopes that an upstream says are lacking (RFC 6750). */
function challengedScopes({ status, headers }: Response): string[] | undefined {
  const challenge = (status === 403 && headers.get("www-authenticate")) || "";
  const named = /[\s,]scope=(?:"([^"]*)"|([^\s,]+))/.exec(challenge);
  if (!named || !challenge.includes("insufficient_scope")) return undefined;
  return (named[1] ?? named[2]!).split(" ").filter(isScope).slice(0, MAX_CHALLENGED);
}
