import type { AuthorizationServer } from "oauth4webapi";
import type { Env } from "../mask/setting.ts";
import type { Mask, SystemArg } from "../mask/types.ts";
import type { Credential } from "../upstreams/connection.ts";

/** An authorization server, and the client that the Worker is there. */
export interface Provider {
  server: AuthorizationServer;
  clientId: string;
  clientSecret?: string;
  clientAuth?: "basic" | "post";
  resource?: string;
  /** Added to the address where the person consents. */
  parameters?: Readonly<Record<string, string>>;
}

export interface Return {
  /** Where the authorization server sends the browser afterwards. */
  redirectUri: string;
  /** Where the Worker publishes a client ID metadata document with that address. */
  clientUrl?: string;
}

export interface Discovered {
  provider: Provider;
  /** What to ask the server for, which may be more than the tool named. */
  scopes: string[];
}

/** A third party at which each user has an account. */
export interface Account {
  readonly name: string;
  /** How a host names the user. */
  readonly user: SystemArg;
  /** The operator has registered the client, so a new consent cannot mend it. */
  readonly ownClient: boolean;
  /** Where its tokens are good. A grant that was made for another place is never used. */
  place(env: Env): string;
  /** Finds the authorization server and registers there, if the code names none. */
  discover?(env: Env, scopes: readonly string[], back: Return): Promise<Discovered>;
  provider(env: Env, discovered?: Provider): Provider;
}

declare module "../upstreams/connection.ts" {
  interface Credential {
    /** Set when it is each user's own grant, with the scopes that it needs of that. */
    readonly wants?: { readonly account: Account; readonly scopes: readonly string[] };
  }
}

export function union(...lists: (readonly string[] | undefined)[]): string[] {
  return [...new Set(lists.flatMap((list) => list ?? []))].sort();
}

/** RFC 6749's characters for a scope. */
export function isScope(text: unknown): boolean {
  return typeof text === "string" && /^[!#-[\]-~]{1,300}$/.test(text);
}

const known = /* @__PURE__ */ new WeakMap<Mask, Map<Account, string[]>>();

/** The accounts that a mask uses at any depth, each with the scopes of all its operations. */
export function accountsOf(mask: Mask): Map<Account, string[]> {
  let accounts = known.get(mask);
  if (accounts) return accounts;
  known.set(mask, (accounts = new Map()));
  for (const { route } of mask.operations) {
    const { account, scopes } = (route?.auth as Credential | undefined)?.wants ?? {};
    if (account) accounts.set(account, union(accounts.get(account), scopes));
  }
  return accounts;
}

export function allAccounts(masks: readonly Mask[]): Account[] {
  return [...new Set(masks.flatMap((mask) => [...accountsOf(mask).keys()]))];
}
