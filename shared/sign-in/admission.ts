import * as v from "valibot";
import type { Env } from "../mask/setting.ts";
import { HOST_SCOPE, KEYS_VARIABLE, parseKeys } from "../policy/keys.ts";
import type { ApiKey } from "../policy/keys.ts";
import { MaskError } from "../util/errors.ts";
import { sha256 } from "../util/sha256.ts";
import type { Admission, Person, SignInServerOptions } from "./options.ts";
import type { WorkerDescription } from "./questions.ts";

/** Stands for the provider in the id of someone who signed in with a key. */
export const BY_KEY = "key";

// Strict, since an empty list, a Response or `{ allowed: false }` may well be meant as a no.
const Verdict = v.pipe(
  v.custom<object>((value) => Object.getPrototypeOf(value) === Object.prototype),
  v.strictObject({
    scopes: v.optional(v.array(v.string())),
    claims: v.nullish(v.record(v.string(), v.unknown())),
  }),
);

/** How someone signed in. A grant stores this and no rights, which are worked out at each check. */
export type Proof = { format: 1; issuer: string; sub: string } & (
  | { key: string }
  | { person: Person }
);

export interface Admitted {
  label: string;
  scopes: string[];
  /** The person's rights in a registry, which only the workbench's token gets. */
  rights: string[];
  claims: Record<string, unknown>;
}

export const isRight = (scope: string): boolean => scope.startsWith("registry:");

/** The library's name for a person, which is a part of each token. */
export async function userId(issuer: string, sub: string): Promise<string> {
  return (await sha256(JSON.stringify([issuer, sub]))).slice(0, 32);
}

const findKey = (hash: string, env: Env): ApiKey | undefined =>
  parseKeys(env[KEYS_VARIABLE]).find((key) => key.sha256 === hash);

/** `undefined` for a key that the sign-in Worker does not list. */
export async function proofOfKey(text: string, env: Env): Promise<Proof | undefined> {
  const key = findKey(await sha256(text.trim().replace(/^Bearer +/i, "")), env);
  return key && { format: 1, issuer: BY_KEY, sub: key.caller, key: key.sha256 };
}

function admitted(label: string, sub: string, { scopes = [], claims }: Admission): Admitted {
  const given = Object.entries(claims ?? {}).filter(([, value]) => (value ?? null) !== null);
  return {
    label,
    // Those make a host, an admin or an editor, and an app that a person lets in is none of them.
    scopes: scopes.filter((scope) => !/^(toolmask|registry):/.test(scope)),
    rights: scopes.filter(isRight),
    claims: { sub, ...Object.fromEntries(given) },
  };
}

/** What a person has at a Worker now, or why they have nothing. */
export async function admission(
  { provider, admit, localClaims }: SignInServerOptions,
  proof: Proof,
  worker: WorkerDescription,
  env: Env,
): Promise<Admitted | string> {
  if ("key" in proof) {
    const key = findKey(proof.key, env);
    if (key?.caller !== proof.sub) return "The key that was used to sign in has been revoked.";
    // The prefix keeps a key's name apart from the ids that a provider gives.
    const sub = `${BY_KEY}:${key.caller}`;
    if (!key.scopes.includes(HOST_SCOPE)) return admitted(key.caller, sub, key);
    if (env.TOOLMASK_LOCAL !== true)
      return "That is a host's key, which stands for many people. Use a key of your own.";
    const scopes = [
      ...new Set(worker.tools.flatMap((tool) => tool.scopes)),
      ...key.scopes.filter(isRight),
    ];
    return admitted(key.caller, sub, { scopes, claims: { ...localClaims, ...key.claims } });
  }
  const { person } = proof;
  const label = person.email ?? person.name ?? person.sub;
  if (person.sub.startsWith(`${BY_KEY}:`))
    return `${label} has an id at the provider that could pass for a key's.`;
  const verdict =
    provider?.issuer(env) === proof.issuer && (await admit?.(person, { worker: worker.name, env }));
  if (!verdict) return `${label} is not admitted to ${worker.name}.`;
  if (v.is(Verdict, verdict)) return admitted(label, person.sub, verdict);
  const detail = "`admit` must return { scopes: [...], claims: {...} }, or false.";
  throw new MaskError("config", { detail });
}
