import type { Call } from "../mask/types.ts";
import type { Stored } from "../state/sealed-values.ts";
import { boundedCache } from "../util/bounded-cache.ts";
import type { Cache } from "../util/bounded-cache.ts";
import { MaskError } from "../util/errors.ts";
import type { Account, Provider } from "./account.ts";
import { refresh, Refusal } from "./authorization-code.ts";
import type { Tokens } from "./authorization-code.ts";
import { idOf, ownerOf } from "./owner.ts";
import { recordOf } from "./store.ts";
import type { Connection, Kept } from "./store.ts";

/** What one person has let the Worker do at one third party. */
export interface Grant extends Tokens {
  /** New with each consent, which may have been given in another account. */
  id: string;
  /** Those that the person was asked for. */
  scopes: string[];
  since: number;
  discovered?: Provider;
  /** The server would not renew it. It stays, so that the next consent covers its scopes too. */
  lapsed?: boolean;
}

declare module "../mask/types.ts" {
  interface Call {
    /** Where each of its grants is cached. */
    grantKeys?: Map<Account, string>;
  }
}

export const GRANT_KEEP_MS = 365 * 24 * 3_600_000;
/** How long an isolate uses a token without asking the store, and so how late it sees a change. */
const CACHE_MS = 30_000;
const NO_TOKENS = { accessToken: "", refreshToken: undefined };
const REVOKED = /^(invalid_grant|(bad|invalid)_refresh_token)$/;
const BAD_CLIENT = /^(invalid_client|incorrect_client_credentials)$/;

const caches = /* @__PURE__ */ new WeakMap<Account, Cache<Grant>>();

export function grantRecord(connection: Connection): Promise<Kept<Grant>> {
  return recordOf(connection, "grant");
}

export function covers(grant: Grant | undefined, scopes: readonly string[]): grant is Grant {
  return Boolean(grant && scopes.every((scope) => grant.scopes.includes(scope)));
}

/** Whether a call can use it, as far as is known without asking the third party. */
export function isInForce(grant: Grant | undefined): boolean {
  if (!grant || grant.lapsed) return false;
  return Boolean(grant.refreshToken) || Date.now() < (grant.expiresAt ?? Infinity);
}

/** So that this isolate, at least, sees a person's change at once. */
export function forgetCached(account: Account): void {
  caches.delete(account);
}

function cacheOf(call: Call, account: Account): [cache: Cache<Grant>, key: string] {
  if (!caches.has(account)) caches.set(account, boundedCache());
  const keys = (call.grantKeys ??= new Map());
  if (!keys.has(account)) {
    const { person, identity } = ownerOf(call, account);
    keys.set(account, JSON.stringify([person, identity, account.place(call.env)]));
  }
  return [caches.get(account)!, keys.get(account)!];
}

export function cachedGrant(call: Call, account: Account): Grant | undefined {
  const [cache, key] = cacheOf(call, account);
  return cache.get(key);
}

/** The caller's grant with a live token, if there is one. `refused` is a token that got a 401. */
export async function storedGrant(
  call: Call,
  account: Account,
  refused?: string,
): Promise<Grant | undefined> {
  const [cache, key] = cacheOf(call, account);
  const until = Date.now() + CACHE_MS;
  cache.delete(key);
  const ownerId = await idOf(ownerOf(call, account));
  const grant = await liveGrant({ source: call, ownerId, account }, refused);
  if (grant) cache.set(key, grant, Math.min(until, grant.renewAt ?? until));
  return grant;
}

async function liveGrant(connection: Connection, refused?: string): Promise<Grant | undefined> {
  const record = await grantRecord(connection);
  const stored = await record.read();
  if (!stored) return undefined;
  const {
    accessToken,
    refreshToken,
    lapsed,
    renewAt = Infinity,
    expiresAt = Infinity,
  } = stored.value;
  const isGood = (until: number): boolean => accessToken !== refused && Date.now() < until;
  if (!lapsed && isGood(refreshToken ? renewAt : expiresAt)) return stored.value;
  if (!refreshToken) return lapsed ? undefined : lapse(record, stored, NO_TOKENS);

  const work = renew(connection, record, stored);
  // The old refresh token is spent, so the new one must be stored even if the client leaves.
  connection.source.waitUntil?.(work.catch(() => {}));
  return work.catch((error: unknown) => {
    if (!lapsed && isGood(expiresAt)) return stored.value;
    throw error;
  });
}

async function renew(
  { source, account }: Connection,
  record: Kept<Grant>,
  stored: Stored<Grant>,
): Promise<Grant | undefined> {
  const { revision, value: old } = stored;
  const provider = account.provider(source.env, old.discovered);
  const turn = await record.takeTurn(revision);
  if (turn === "changed") return latest(record);
  if (turn === "failed")
    throw new MaskError("unreachable", {
      detail: `Another call's ${account.name} refresh failed.`,
    });
  try {
    const tokens = await refresh(provider, old.refreshToken!);
    const { id, scopes, since, discovered, granted } = old;
    const grant = { ...tokens, id, scopes, since, discovered, granted: tokens.granted ?? granted };
    // The person may have disconnected meanwhile, or connected anew.
    const written = await record.write(grant, GRANT_KEEP_MS, revision);
    return written ? grant : latest(record);
  } catch (error) {
    if (error instanceof Refusal && REVOKED.test(error.code))
      return lapse(record, stored, NO_TOKENS);
    if (!(error instanceof Refusal) || (BAD_CLIENT.test(error.code) && account.ownClient)) {
      await record.endTurn();
      throw error;
    }
    // The refusal may be about something else, so the next call tries the grant again.
    console.error(JSON.stringify({ event: "refresh_refused", detail: error.facts.detail }));
    return lapse(record, stored);
  }
}

async function lapse(
  record: Kept<Grant>,
  { revision, value }: Stored<Grant>,
  tokens?: Tokens,
): Promise<Grant | undefined> {
  const written = await record.write(
    { ...value, ...tokens, lapsed: true },
    GRANT_KEEP_MS,
    revision,
  );
  return written ? undefined : latest(record);
}

/** What another call has just stored. */
async function latest(record: Kept<Grant>): Promise<Grant | undefined> {
  const grant = (await record.read())?.value;
  return grant?.lapsed ? undefined : grant;
}
