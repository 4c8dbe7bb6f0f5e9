import { accountPart } from "../account/part.ts";
import type { Arguments, Call, Mask } from "../mask/types.ts";
import { confirm } from "../policy/confirm.ts";
import { systemArgsOf } from "../policy/system-args-of.ts";
import type { ConnectionsSlot } from "../upstreams/connection.ts";
import { invalid } from "../util/errors.ts";
import { accountsOf, allAccounts } from "./account.ts";
import { askFirst } from "./ask.ts";
import { cachedGrant, covers, storedGrant } from "./grant.ts";
import { anyValue, TENANT } from "./owner.ts";
import { addRoutes } from "./routes.ts";
import { connectionsSection } from "./section.ts";

/** All of them now, so that a mask cannot stop for one after it has written or used an approval. */
async function approve(mask: Mask, args: Arguments, call: Call): Promise<void> {
  for (const [account, scopes] of accountsOf(mask)) {
    if (covers(cachedGrant(call, account), scopes)) continue;
    if (!covers(await storedGrant(call, account), scopes)) await askFirst(call, account, scopes);
  }
  return confirm(mask, args, call);
}

export function connections(masks: readonly Mask[]): ConnectionsSlot {
  const accounts = allAccounts(masks);
  const twice = accounts.find(
    ({ name }, at) => accounts.findIndex((one) => one.name === name) < at,
  );
  if (twice)
    invalid(`The ${twice.name} account`, "it is defined twice. Share one, or rename the other.");
  const users = accounts.map(({ user }) => user);
  const others = systemArgsOf(masks);
  const named = [...new Set([TENANT, ...users, ...others])].filter(({ identity }) => identity);
  const places = new Map(named.map((arg) => [`${arg.header} ${arg.claim}`, arg]));
  return {
    identity: [...users, ...Array.from(places.values(), anyValue)],
    approve,
    account: accountPart([connectionsSection(accounts)]),
    addRoutes: (...args) => addRoutes(accounts, ...args),
  };
}
