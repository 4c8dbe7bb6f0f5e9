import type { DurableObjectState } from "@cloudflare/workers-types";
import type { Env } from "../mask/setting.ts";
import { boundedCache } from "../util/bounded-cache.ts";
import { answersFor } from "./answers.ts";
import { attemptLimit } from "./attempt-limit.ts";
import { openAuthority } from "./authority.ts";
import type { Authority } from "./authority.ts";
import { answerPublic } from "./endpoints.ts";
import { issuerFor } from "./issuer.ts";
import { logFailure } from "./log.ts";
import type { SignInServerOptions } from "./options.ts";
import { problemPage } from "./pages.ts";
import { QUESTION_URL, URL_HEADER } from "./questions.ts";
import type { Question } from "./questions.ts";
import { Registrations } from "./registrations.ts";
import { Store } from "./store.ts";
import { Workers } from "./workers.ts";

const FORMAT = 1;
const SWEEP_MS = 3_600_000;
/** These store something for a caller who has proved nothing. */
const LIMITED = ["/authorize", "/oauth/register"];

/** The whole authorization server is one Durable Object, so that a change is seen at once. */
export class SignInObject {
  readonly #storage: DurableObjectState["storage"];
  readonly #parts: Omit<Parameters<typeof openAuthority>[0], "issuer">;
  readonly #tooMany = attemptLimit();

  constructor({ storage }: DurableObjectState, env: Env, options: SignInServerOptions) {
    const format = storage.kv.get<number>("format");
    if (format && format > FORMAT)
      throw new Error(`The sign-in store's format ${format} is of a later toolmask.`);
    if (!format) storage.kv.put("format", FORMAT);
    const store = new Store(storage.kv);
    const registrations = new Registrations(storage.kv, store);
    this.#storage = storage;
    const workers = new Workers(storage.kv, store);
    this.#parts = { options, env, store, registrations, workers, steppingUp: boundedCache() };
  }

  async fetch(request: Request): Promise<Response> {
    const isQuestion = request.url === QUESTION_URL;
    try {
      return await (isQuestion ? this.#answerWorker(request) : this.#answerPublic(request));
    } catch (error) {
      const detail = logFailure(error);
      if (isQuestion) return new Response(detail, { status: 500 });
      return problemPage(503, "Sign-in does not work now. The sign-in Worker's log has the cause.");
    }
  }

  alarm(): void {
    this.#parts.store.dropExpired();
  }

  #authority(url: string, asking?: string): Promise<Authority> {
    return openAuthority({ ...this.#parts, issuer: issuerFor(url, this.#parts.env) }, asking);
  }

  async #answerWorker(request: Request): Promise<Response> {
    const { worker, method, args } = (await request.json()) as Question;
    // Noted only then, since a stored URL that the library refuses would stop every sign-in.
    const authority = await this.#authority(worker.base, worker.resource);
    const answers = answersFor(authority, this.#parts.workers.note(worker));
    const answer: unknown = await Reflect.apply(answers[method], answers, args);
    return Response.json(answer ?? null);
  }

  async #answerPublic(request: Request): Promise<Response> {
    const url = new URL(request.headers.get(URL_HEADER)!);
    if (LIMITED.includes(url.pathname) && this.#tooMany(request)) {
      const refusal = await problemPage(429, "Too many attempts. Try again in a minute.");
      refusal.headers.set("retry-after", "60");
      return refusal;
    }
    const authority = await this.#authority(url.href);
    if (url.origin !== new URL(authority.issuer).origin)
      return problemPage(404, `This sign-in is at ${authority.issuer}.`);
    if (!(await this.#storage.getAlarm())) await this.#storage.setAlarm(Date.now() + SWEEP_MS);
    return answerPublic(authority, request, url);
  }
}
