import { audit } from "../server/audit.ts";
import type { ServerConfig } from "../server/config.ts";
import { union } from "./account.ts";
import type { Provider, Return } from "./account.ts";
import { begin, finish, revoke } from "./authorization-code.ts";
import type { Begun } from "./authorization-code.ts";
import { forgetCached, GRANT_KEEP_MS, grantRecord } from "./grant.ts";
import { recordOf } from "./store.ts";
import type { Connection } from "./store.ts";

export const FLOW_MS = 900_000;

/** A consent under way. An owner has one for each account, so a new one ends the last. */
interface Flow extends Begun {
  caller: string;
  scopes: string[];
  discovered?: Provider;
  /** The secret in the cookie of the browser that began it. A host's flow has none. */
  browser?: string;
}

/** Gives the address where the person consents to `wanted`, beside what they have granted. */
export async function beginFlow(
  connection: Connection,
  wanted: readonly string[],
  back: Return,
  browser?: string,
): Promise<{ url: string; state: string }> {
  const { source, account } = connection;
  const held = await (await grantRecord(connection)).read();
  const needed = union(held?.value.scopes, wanted);
  const { provider: discovered, scopes = needed } =
    (await account.discover?.(source.env, needed, back)) ?? {};
  const provider = account.provider(source.env, discovered);
  const { url, ...begun } = await begin(provider, scopes, back.redirectUri);
  const flow: Flow = { ...begun, caller: source.caller.id, scopes, discovered, browser };
  await (await recordOf(connection, "flow")).write(flow, FLOW_MS);
  return { url, state: begun.state };
}

/** Stores the grant that `query` brings. False unless this owner began that flow, in this browser. */
export async function finishFlow(
  config: ServerConfig,
  connection: Connection,
  query: URLSearchParams,
  browser?: string,
): Promise<boolean> {
  const { source, account } = connection;
  const record = await recordOf<Flow>(connection, "flow");
  const stored = await record.read();
  if (!stored || stored.value.state !== query.get("state") || stored.value.browser !== browser)
    return false;
  // A server that sees a code twice withdraws the tokens that it gave for it.
  if (!(await record.drop(stored.revision))) return false;
  const { caller, scopes, discovered } = stored.value;
  // A configured server's issuer is not known. Its own redirect URI tells its answers from another's.
  if (!discovered) query.delete("iss");
  const tokens = await finish(account.provider(source.env, discovered), stored.value, query);
  const grant = { ...tokens, id: crypto.randomUUID(), scopes, since: Date.now(), discovered };
  await (await grantRecord(connection)).write(grant, GRANT_KEEP_MS);
  forgetCached(account);
  audit(config, { event: "connected", caller, outcome: "ok", detail: account.name }, source);
  return true;
}

/** Deletes the grant. Gives whether the third party has withdrawn it too. */
export async function disconnect(config: ServerConfig, connection: Connection): Promise<boolean> {
  const { source, account } = connection;
  const record = await grantRecord(connection);
  const grant = (await record.read())?.value;
  await record.drop();
  forgetCached(account);
  if (!grant) return false;
  const { id: caller } = source.caller;
  audit(config, { event: "disconnected", caller, outcome: "ok", detail: account.name }, source);
  if (!grant.accessToken) return true;
  return revoke(account.provider(source.env, grant.discovered), grant);
}
