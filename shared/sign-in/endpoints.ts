import type { Authority } from "./authority.ts";
import { askConsent, takeCallback, takeConsent } from "./authorize.ts";
import { logEvent } from "./log.ts";
import { problemPage } from "./pages.ts";
import { shortened } from "./shortened.ts";

const METADATA = "/.well-known/oauth-authorization-server";
/** Some of the library's messages quote the request. */
const MAX_PROBLEM = 100;

async function register(authority: Authority, request: Request): Promise<Response> {
  const response = await authority.answer(request);
  if (response.status === 201) {
    const { client_id } = (await response.clone().json()) as { client_id: string };
    await authority.registrations.add(client_id);
  }
  return response;
}

const ROUTES = new Map([
  ["GET /authorize", askConsent],
  ["POST /authorize", takeConsent],
  ["GET /callback", takeCallback],
  ["POST /oauth/register", register],
]);

/** Answers a request from a client or a browser, which came to `url`. */
export async function answerPublic(
  authority: Authority,
  received: Request,
  { pathname, search }: URL,
): Promise<Response> {
  const { issuer, library } = authority;
  // The local runtime takes the Worker's name off the path, and the library expects it there.
  const own = new URL(issuer);
  const url =
    pathname === METADATA
      ? own.origin + METADATA + issuer.slice(own.origin.length)
      : issuer + pathname + search;
  const request = new Request(url, received);
  try {
    const route = ROUTES.get(`${request.method} ${pathname}`);
    return await (route ? route(authority, request) : authority.answer(request));
  } catch (error) {
    // Anyone can register any address, so an error is never sent there without a click.
    if (error instanceof library.AuthorizationError)
      return problemPage(400, shortened(error.description, MAX_PROBLEM), error.redirectTo);
    if (!(error instanceof library.CimdFetchError)) throw error;
    logEvent("sign_in_refused", { detail: error.message });
    return problemPage(
      400,
      "The app's description cannot be fetched from its site, or is not valid.",
    );
  }
}
