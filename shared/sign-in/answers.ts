import { admission, isRight, userId } from "./admission.ts";
import type { Proof } from "./admission.ts";
import type { Authority } from "./authority.ts";
import { logEvent } from "./log.ts";
import type { ClientAccess, Questions } from "./questions.ts";
import { workbenchUrl } from "./workers.ts";
import type { KnownWorker } from "./workers.ts";

const STEP_UP_MS = 60_000;

/** What a grant keeps in the clear, for the account page. */
export type GrantNote = Pick<ClientAccess, "client" | "host" | "worker"> & { page: boolean };

/** The answers to one Worker's questions. */
export function answersFor(authority: Authority, worker: KnownWorker): Questions {
  const { options, env, issuer, store, workers, api } = authority;
  const pageUrl = `${worker.base}/account/`;
  return {
    issuer: async () => issuer,

    async verify(token) {
      const found = await api.unwrapToken<Proof>(token);
      // A refresh that raced with a revocation can leave a token without its grant.
      if (!found || !(await store.get(`grant:${found.userId}:${found.grantId}`)))
        return "The token has expired or was revoked.";
      if (found.audience !== worker.resource) return "The token is for another Worker.";
      const { props: proof, clientId } = found.grant;
      const admitted = await admission(options, proof, worker, env);
      if (typeof admitted === "string") return admitted;
      const { rights, ...owner } = admitted;
      const page = clientId === worker.pageClient;
      // By the grant, since a client may ask for a token with fewer scopes than that has.
      const workbench = page && found.grant.scope.some(isRight);
      const held = workbench ? [...admitted.scopes, ...rights] : admitted.scopes;
      return {
        ...owner,
        id: [proof.issuer, clientId, proof.sub],
        scopes: found.scope.filter((scope) => held.includes(scope)),
        page,
        workbench,
        expires: found.expiresAt * 1000,
      };
    },

    async steppingUp(token) {
      const found = await api.unwrapToken(token);
      if (found) authority.steppingUp.set(found.grantId, true, Date.now() + STEP_UP_MS);
    },

    async pageSignIn(challenge, state, workbench) {
      const make = async (): Promise<string> => {
        const redirectUris = [pageUrl, workbenchUrl(worker)];
        const client = { redirectUris, tokenEndpointAuthMethod: "none" };
        const { clientId } = await api.createClient(client);
        workers.note({ ...worker, pageClient: clientId });
        return clientId;
      };
      const query = new URLSearchParams({
        response_type: "code",
        client_id: worker.pageClient ?? (await make()),
        redirect_uri: workbench ? workbenchUrl(worker) : pageUrl,
        resource: worker.resource,
        code_challenge: challenge,
        code_challenge_method: "S256",
        state,
      });
      return `${issuer}/authorize?${query.toString()}`;
    },

    async pageToken(code, verifier) {
      const body = new URLSearchParams({
        grant_type: "authorization_code",
        client_id: worker.pageClient ?? "",
        code,
        code_verifier: verifier,
      });
      const request = new Request(`${issuer}/oauth/token`, { method: "POST", body });
      const answer = (await (await authority.answer(request)).json()) as { access_token?: string };
      return answer.access_token ?? null;
    },

    async clients(provider, sub) {
      const { items } = await api.listUserGrants(await userId(provider, sub));
      return items
        .flatMap(({ id, scope: scopes, createdAt, metadata }) => {
          const { page, ...note } = metadata as GrantNote;
          return page ? [] : { id, ...note, scopes, since: createdAt * 1000 };
        })
        .sort((a, b) => b.since - a.since);
    },

    async revoke(provider, sub, id) {
      await api.revokeGrant(id, await userId(provider, sub));
      logEvent("access_revoked", { person: [provider, sub], grant: id });
    },
  };
}
