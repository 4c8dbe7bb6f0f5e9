import type { DurableObjectState } from "@cloudflare/workers-types";
import type { Env } from "../mask/setting.ts";
import { pageResponse } from "../account/page-response.ts";
import { STYLE } from "../account/style.ts";
import { invalid } from "../util/errors.ts";
import { readBytes } from "../util/read-capped.ts";
import { fetchSignIn } from "./ask.ts";
import type { SignInServerOptions } from "./options.ts";
import { problemPage } from "./pages.ts";
import { PUBLIC_URL, URL_HEADER } from "./questions.ts";
import { SignInObject } from "./sign-in-object.ts";

const MAX_BYTES = 16_384;
const HOUR_MS = 3_600_000;

export interface SignInServer {
  fetch(request: Request, env: object): Promise<Response>;
  /** Export it under this name, and bind it as `SIGN_IN`. */
  SignInObject: new (state: never, env: never) => object;
}

/** The Worker that signs people in to the other Workers of a project. */
export function signInServer(options: SignInServerOptions = {}): SignInServer {
  const { accessMs = HOUR_MS, admit, provider } = options;
  if (!(accessMs >= HOUR_MS && Number.isFinite(accessMs)))
    invalid("signInServer", "`accessMs` must be at least an hour, in milliseconds.");
  if (admit && !provider)
    invalid("signInServer", "`admit` needs a `provider`. A key is admitted by being listed.");
  return {
    async fetch(request, env) {
      const { method, url } = request;
      if (new URL(url).pathname === "/style.css") return pageResponse("text/css", STYLE);
      // Read here, so that a slow or large upload never occupies the object.
      const body = await readBytes(request.body, MAX_BYTES);
      if (!body || url.length > MAX_BYTES)
        return problemPage(413, `The request is over ${MAX_BYTES} bytes.`);
      const headers = new Headers(request.headers);
      headers.set(URL_HEADER, url);
      const sent = /^(GET|HEAD)$/.test(method) ? null : body;
      return fetchSignIn(env as Env, PUBLIC_URL, { method, headers, body: sent });
    },
    SignInObject: class extends SignInObject {
      constructor(state: DurableObjectState, env: Env) {
        super(state, env, options);
      }
    },
  };
}
