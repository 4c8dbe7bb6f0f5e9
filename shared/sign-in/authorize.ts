import type { AuthRequest } from "@cloudflare/workers-oauth-provider";
import { generateRandomCodeVerifier, generateRandomNonce } from "oauth4webapi";
import { admission, proofOfKey, userId } from "./admission.ts";
import type { Proof } from "./admission.ts";
import type { GrantNote } from "./answers.ts";
import type { Authority } from "./authority.ts";
import { logEvent } from "./log.ts";
import type { Attempt, Provider } from "./options.ts";
import { consentPage, problemPage } from "./pages.ts";
import { workbenchUrl } from "./workers.ts";
import type { KnownWorker } from "./workers.ts";

function activeProvider({ options: { provider }, env }: Authority): Provider | undefined {
  return provider?.issuer(env) ? provider : undefined;
}

function workerOf({ workers, library }: Authority, asked: AuthRequest): KnownWorker {
  const worker = workers.find(asked.resource);
  if (worker) return worker;
  const description = "The resource is no Worker that uses this sign-in.";
  throw new library.AuthorizationError("invalid_target", { description });
}

/** The scopes of the Worker's tools that a request is for. One that names none is for them all. */
function wantedScopes({ tools }: KnownWorker, { scope }: AuthRequest): string[] {
  const all = [...new Set(tools.flatMap(({ scopes }) => scopes))];
  const named = all.filter((one) => scope.includes(one));
  return named.length > 0 ? named : all;
}

function redirect(location: string, headers: Headers): Response {
  headers.set("location", location);
  headers.set("referrer-policy", "no-referrer");
  return new Response(null, { status: 303, headers });
}

/** Asks the person about a client. No consent is remembered, so no client can lean on another's. */
export async function askConsent(
  authority: Authority,
  request: Request,
  problem?: string,
): Promise<Response> {
  const { api } = authority;
  const asked = await api.parseAuthRequest(request as never);
  // The library lets a client that has a secret go without it.
  if (!asked.codeChallenge) return problemPage(400, "The app must use PKCE, and did not.");
  const worker = workerOf(authority, asked);
  const scope = wantedScopes(worker, asked);
  const client = await api.describeConsent(asked);
  const { handle, headers } = await api.beginConsent({ ...asked, scope });
  const provider = activeProvider(authority);
  return consentPage({ worker, client, scope, handle, provider, problem }, headers as never);
}

/** Takes the button that the person pressed on the consent page. */
export async function takeConsent(authority: Authority, request: Request): Promise<Response> {
  const { api, env, issuer } = authority;
  // Workers under one workers.dev name are one site, and so get each other's cookies sent along.
  if (request.headers.get("origin") !== new URL(issuer).origin)
    return problemPage(403, "This answer did not come from the sign-in page.");
  const form = new URLSearchParams(await request.text());
  const handle = form.get("handle") ?? "";
  const provider = activeProvider(authority);

  if (form.get("answer") === "key") {
    const proof = await proofOfKey(form.get("key") ?? "", env);
    if (!proof) return askConsent(authority, request, "The key is not valid.");
    const { request: asked, headers } = await api.approveConsent(request as never, handle);
    const done = await grantAccess(authority, asked, proof, headers as never);
    return typeof done === "string" ? askConsent(authority, request, done) : done;
  }
  if (form.get("answer") === "provider" && provider) {
    const { request: asked, headers } = await api.approveConsent(request as never, handle);
    const data = {
      redirectUri: `${issuer}/callback`,
      verifier: generateRandomCodeVerifier(),
      nonce: generateRandomNonce(),
      // An agent may drive the person's browser, and must not get into the page where they approve.
      afreshAt: asked.clientId === workerOf(authority, asked).pageClient ? Date.now() : undefined,
    };
    const { state } = await api.beginUpstream(asked, { data, headers });
    const url = await provider.authorizationUrl({ ...data, state }, env);
    return redirect(url, headers as never);
  }
  const { redirectTo, headers } = await api.denyConsent(request as never, handle);
  return redirect(redirectTo, headers as never);
}

/** Takes a person back from the provider. */
export async function takeCallback(authority: Authority, request: Request): Promise<Response> {
  const { api, env, library } = authority;
  const returned = await api.finishUpstream<Omit<Attempt, "state">>(request as never);
  const { request: asked, data, headers } = returned;
  const answer = new URL(request.url).searchParams;
  const provider = activeProvider(authority);
  const denied = library.authorizationErrorRedirect(asked, "access_denied");
  if (!provider || answer.has("error")) {
    logEvent("sign_in_refused", { detail: `The provider answered ${answer.get("error")}.` });
    return redirect(denied, headers as never);
  }
  const person = await provider.person({ ...data, state: answer.get("state")! }, answer, env);
  const proof: Proof = { format: 1, issuer: provider.issuer(env), sub: person.sub, person };
  const done = await grantAccess(authority, asked, proof, headers as never);
  if (typeof done !== "string") return done;
  return problemPage(403, `${done} Ask whoever runs it for access.`, denied);
}

/** Sends the client its code, or gives the reason why the person is refused. */
async function grantAccess(
  authority: Authority,
  asked: AuthRequest,
  proof: Proof,
  headers: Headers,
): Promise<Response | string> {
  const { api, options, env, registrations } = authority;
  const worker = workerOf(authority, asked);
  const admitted = await admission(options, proof, worker, env);
  const record = { person: [proof.issuer, proof.sub], client: asked.clientId, worker: worker.name };
  if (typeof admitted === "string") {
    logEvent("sign_in_refused", { ...record, detail: admitted });
    return admitted;
  }
  const page = asked.clientId === worker.pageClient;
  const ofNoTool = (scope: string): boolean =>
    !worker.tools.some(({ scopes }) => scopes.includes(scope));
  const scope = admitted.scopes.filter(
    (one) => page || asked.scope.includes(one) || (worker.gateway && ofNoTool(one)),
  );
  if (page && asked.redirectUri === workbenchUrl(worker)) {
    if (!admitted.rights.includes("registry:read")) {
      const detail = `${admitted.label} lacks the scope registry:read, which the workbench needs.`;
      logEvent("sign_in_refused", { ...record, detail });
      return detail;
    }
    scope.push(...admitted.rights);
  }
  const { clientName: client, redirectHost: host } = await api.describeConsent(asked);
  const { redirectTo } = await api.completeAuthorization({
    request: asked,
    userId: await userId(proof.issuer, proof.sub),
    scope,
    props: proof,
    metadata: { client, host, worker: worker.name, page } satisfies GrantNote,
    // The page may be open in several tabs.
    revokeExistingGrants: !page,
  });
  registrations.keep(asked.clientId);
  logEvent("signed_in", { ...record, scopes: scope });
  return redirect(redirectTo, headers);
}
