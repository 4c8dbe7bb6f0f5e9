import type { Env } from "../mask/setting.ts";

/** Someone whom the provider has vouched for. */
export interface Person {
  /** The provider's lasting id for them. */
  sub: string;
  name?: string;
  /** In lower case, and only if the provider says that it has verified it. */
  email?: string;
  /** All that the provider said of them. */
  claims: Record<string, unknown>;
}

export interface Admission {
  /** The most that their clients can get. */
  scopes?: readonly string[];
  /** For system arguments, such as a tenant. */
  claims?: Record<string, unknown>;
}

/** What ties the provider's answer to the redirect that asked for it. */
export interface Attempt {
  redirectUri: string;
  state: string;
  verifier: string;
  nonce: string;
  /** Set to when it began, if a session that the browser has at the provider must not be enough. */
  afreshAt?: number;
}

/** A service at which people prove who they are. */
export interface Provider {
  /** As the button names it. */
  readonly name: string;
  /** What it is asked for, which the consent page shows. */
  readonly scopes: readonly string[];
  /** Empty while it is not set up. */
  issuer(env: Env): string;
  authorizationUrl(attempt: Attempt, env: Env): Promise<string>;
  person(attempt: Attempt, answer: URLSearchParams, env: Env): Promise<Person>;
}

export interface SignInServerOptions {
  /** `oidcProvider()` or `githubProvider()`. Without one, people sign in only with a key. */
  provider?: Provider;
  /** Says what a person from the provider gets, or refuses them. Default: nobody is admitted. */
  admit?: (
    person: Person,
    context: { worker: string; env: Env },
  ) => Admission | false | undefined | Promise<Admission | false | undefined>;
  /** The claims of whoever signs in with the local key, under `toolmask dev`. */
  localClaims?: Record<string, unknown>;
  /** How long a client keeps its access before the person must sign in again. Default: 7 days. */
  accessMs?: number;
}
