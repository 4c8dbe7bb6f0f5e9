import { accountPart } from "../account/part.ts";
import type { Visit } from "../account/section.ts";
import type { Caller } from "../mask/types.ts";
import { forChatGpt } from "../oauth/chatgpt.ts";
import { settingsOf } from "../oauth/config.ts";
import type { Text } from "../oauth/config.ts";
import { metadataResponse, metadataUrlOf } from "../oauth/metadata.ts";
import { TOKEN_CALLER } from "../policy/keys.ts";
import type { Arrival, OAuthSlot } from "../server/config.ts";
import { boundedCache } from "../util/bounded-cache.ts";
import { invalid } from "../util/errors.ts";
import { BY_KEY } from "./admission.ts";
import { ask, signInBinding } from "./ask.ts";
import { clientsSection } from "./clients-section.ts";
import type { Clients } from "./clients-section.ts";
import { describeWorker, publicBase, resourceOf } from "./describe-worker.ts";
import type { TokenOwner, WorkerDescription } from "./questions.ts";

export interface SignInOptions {
  /** The Worker's public URL. Default: the host name that the request came to. */
  url?: Text;
  /** How long a Worker trusts a token that it has checked. Default: 60,000. */
  cacheMs?: number;
  /** An `oauth()` that is used in place of the sign-in Worker wherever its issuer is set. */
  outside?: OAuthSlot;
}

const TOKEN = /^[\da-f]{32}:[\w-]{1,64}:[\w-]{1,128}$/;
const PAGE_VIEW = /^https?:\/\/[^/]+\/account\/[^/]+\/view(\?|$)/;
const REGISTRY_API = /^https?:\/\/[^/]+\/registry\/api\//;

/** A key's holder is one editor however they sign in, so that they cannot approve their own change. */
function editorId([issuer, , sub]: TokenOwner["id"]): string {
  return issuer === BY_KEY ? sub : TOKEN_CALLER + JSON.stringify([issuer, "workbench", sub]);
}

/** Admits the people who have signed in at the project's sign-in Worker. */
export function signIn({ url, cacheMs = 60_000, outside }: SignInOptions = {}): OAuthSlot {
  if (!(cacheMs >= 0 && cacheMs <= 3_600_000))
    invalid("signIn", "`cacheMs` must be between 0 and an hour, in milliseconds.");
  let verified = boundedCache<{ base: string; caller: Caller }>();
  const issuers = boundedCache<string>();
  const pageOwners = new WeakMap<Caller, TokenOwner>();
  const appTokens = new WeakMap<Caller, { token: string; worker: WorkerDescription }>();

  const baseAt = ({ request, env }: Arrival): string => publicBase(request, url, env);
  const workerAt = (at: Arrival): WorkerDescription => describeWorker(baseAt(at), at.config);
  const outsideAt = (at: Arrival): OAuthSlot | undefined =>
    outside?.metadataUrl(at) ? outside : undefined;

  const clientsOf = ({ config, request, source: { env, caller } }: Visit): Clients | undefined => {
    const owner = pageOwners.get(caller);
    if (!owner) return undefined;
    const [issuer, , sub] = owner.id;
    const worker = workerAt({ config, request, env });
    return {
      label: owner.label,
      list: () => ask(env, worker, "clients", issuer, sub),
      async revoke(id) {
        await ask(env, worker, "revoke", issuer, sub, id);
        verified = boundedCache();
      },
    };
  };
  const delay = cacheMs > 0 ? `within ${Math.ceil(cacheMs / 1000)} seconds` : "at once";

  return {
    ...forChatGpt,
    needs: [signInBinding, ...settingsOf(url), ...(outside?.needs ?? [])],
    account: accountPart([clientsSection(clientsOf, delay)], {
      isOn: (at) => !outsideAt(at),
      isApp: (caller) => appTokens.has(caller),
      start: (at, ...args) => ask(at.env, workerAt(at), "pageSignIn", ...args),
      finish: (at, ...args) => ask(at.env, workerAt(at), "pageToken", ...args),
    }),

    known(token, at) {
      const found = verified.get(token);
      return found && found.base === baseAt(at) ? found.caller : undefined;
    },

    async verify(token, at) {
      if (outsideAt(at)) return outside!.verify(token, at);
      if (!TOKEN.test(token)) return "This is neither a valid key nor a token from the sign-in.";
      const worker = workerAt(at);
      // From before the question, so that a slow answer cannot put off a revocation.
      const [cache, until] = [verified, Date.now() + cacheMs];
      const owner = await ask(at.env, worker, "verify", token);
      if (typeof owner === "string") return owner;
      const { id, scopes, claims, page, expires } = owner;
      if (owner.workbench)
        return REGISTRY_API.test(at.request.url)
          ? { id: editorId(id), scopes, claims, host: false }
          : "The token is for the workbench only.";
      const caller = {
        id: TOKEN_CALLER + JSON.stringify(id),
        scopes,
        claims,
        host: false,
        stepsUp: true,
        app: !page,
      };
      if (page && !PAGE_VIEW.test(at.request.url)) return "The token is for the account page only.";
      if (page) pageOwners.set(caller, owner);
      else {
        appTokens.set(caller, { token, worker });
        cache.set(token, { base: worker.base, caller }, Math.min(expires, until));
      }
      return caller;
    },

    async steppingUp({ caller, env }) {
      const app = appTokens.get(caller);
      // The refusal is worth sending without it.
      if (app) await ask(env, app.worker, "steppingUp", app.token).catch(() => {});
    },

    metadataUrl: (at) =>
      outside?.metadataUrl(at) || metadataUrlOf(new URL(resourceOf(baseAt(at), at.config))),

    async metadata(at) {
      if (outsideAt(at)) return outside!.metadata(at);
      // A client comes here first, so this is how the sign-in Worker learns of the Worker.
      const worker = workerAt(at);
      let issuer = issuers.get(worker.base);
      if (!issuer) {
        issuer = await ask(at.env, worker, "issuer");
        issuers.set(worker.base, issuer, Date.now() + cacheMs);
      }
      return metadataResponse(worker.resource, issuer, at.config.scopes);
    },
  };
}
