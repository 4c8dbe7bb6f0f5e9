import type * as Library from "@cloudflare/workers-oauth-provider";
import type { Env } from "../mask/setting.ts";
import type { Cache } from "../util/bounded-cache.ts";
import { admission } from "./admission.ts";
import type { Proof } from "./admission.ts";
import type { SignInServerOptions } from "./options.ts";
import type { Registrations } from "./registrations.ts";
import type { Store } from "./store.ts";
import type { Workers } from "./workers.ts";

const WEEK_MS = 7 * 86_400_000;
const PAGE_SECONDS = 15 * 60;

interface Parts {
  options: SignInServerOptions;
  env: Env;
  issuer: string;
  store: Store;
  workers: Workers;
  registrations: Registrations;
  /** The grants whose client has just been told to ask for more scopes. */
  steppingUp: Cache<true>;
}

/** The authorization server, for one request. */
export interface Authority extends Parts {
  library: typeof Library;
  api: Library.OAuthHelpers;
  /** Answers at the endpoints that need no person: discovery, registration and tokens. */
  answer(request: Request): Promise<Response>;
}

/** Throws if the library does not take `asking`, the resource of a Worker that may be new. */
export async function openAuthority(parts: Parts, asking?: string): Promise<Authority> {
  // It needs workerd, and the CLI loads each Worker's entry in Node.
  const library = await import("@cloudflare/workers-oauth-provider");
  const { options, env, issuer, store, workers, steppingUp } = parts;
  const resources = workers.all().map(({ resource }) => resource);
  if (asking && !workers.find(asking)) resources.push(asking);
  const server = new library.OAuthAuthorizationServer<object>({
    issuer,
    // The list may not be empty. No Worker has that URL, so no token is issued for it.
    resources: resources.length > 0 ? resources : [issuer],
    clientRegistrationEndpoint: `${issuer}/oauth/register`,
    clientIdMetadataDocumentEnabled: true,
    // A copy of each document that anyone names would let them fill the store.
    clientIdMetadataDocumentFallback: false,
    refreshTokenTTL: Math.floor((options.accessMs ?? WEEK_MS) / 1000),
    async tokenExchangeCallback({ props, resource, clientId, grantId }) {
      // The SDK's 1.x client tries a refresh then, which adds no scope. This error makes it sign in.
      if (steppingUp.get(grantId)) {
        steppingUp.delete(grantId);
        const description = "A refresh adds no scope. Sign in again.";
        throw new library.OAuthError("server_error", { description });
      }
      const worker = workers.find(resource);
      const found = worker
        ? await admission(options, props as Proof, worker, env)
        : "The Worker no longer uses this sign-in.";
      // This also deletes the grant.
      if (typeof found === "string")
        throw new library.OAuthError("invalid_grant", { description: found });
      if (clientId !== worker!.pageClient) return undefined;
      return { accessTokenTTL: PAGE_SECONDS, refreshTokenTTL: PAGE_SECONDS };
    },
  });
  const bindings = { OAUTH_KV: store };
  return {
    ...parts,
    library,
    api: server.getOAuthApi(bindings),
    answer: (request) => server.fetch(request as never, bindings, {} as never) as never,
  };
}
