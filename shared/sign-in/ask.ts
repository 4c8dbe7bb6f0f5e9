import type { DurableObjectNamespace } from "@cloudflare/workers-types";
import { binding, readSetting } from "../mask/setting.ts";
import type { Env } from "../mask/setting.ts";
import { withDeadline } from "../util/deadline.ts";
import { MaskError } from "../util/errors.ts";
import { retryObject } from "../util/retry-object.ts";
import { QUESTION_URL, SIGN_IN_BINDING } from "./questions.ts";
import type { Question, Questions, WorkerDescription } from "./questions.ts";

const TIMEOUT_MS = 5000;

export const signInBinding = /* @__PURE__ */ binding<DurableObjectNamespace>(SIGN_IN_BINDING);

export function fetchSignIn(env: Env, url: string, init: RequestInit): Promise<Response> {
  const namespace = readSetting(signInBinding, env);
  const object = namespace.get(namespace.idFromName("sign-in"));
  return object.fetch(url, { ...init, redirect: "manual" } as never) as never;
}

/** Puts a Worker's question to the sign-in Worker. */
export function ask<Method extends keyof Questions>(
  env: Env,
  worker: WorkerDescription,
  method: Method,
  ...args: Parameters<Questions[Method]>
): Promise<Awaited<ReturnType<Questions[Method]>>> {
  const body = JSON.stringify({ worker, method, args } satisfies Question);
  return withDeadline("The sign-in Worker", TIMEOUT_MS, {}, async (signal) => {
    const send = (): Promise<Response> => fetchSignIn(env, QUESTION_URL, { method: "POST", body });
    const response = await retryObject(send, signal);
    if (response.ok) return response.json() as never;
    const detail = `The sign-in Worker failed: ${await response.text()}`;
    throw new MaskError("config", { detail });
  });
}
