import * as v from "valibot";
import { systemValue } from "../mask/operation.ts";
import type { Call, CallSource, SystemArg } from "../mask/types.ts";
import { identityValues } from "../policy/identity.ts";
import { LOCAL_CALLER } from "../policy/keys.ts";
import { personOf } from "../policy/person.ts";
import { systemArg } from "../policy/system-arg.ts";
import { MaskError } from "../util/errors.ts";
import { sha256 } from "../util/sha256.ts";
import type { Account } from "./account.ts";

// Any value, since one that failed a schema would count as none and so match another user's.
export function anyValue({ header, claim }: Pick<SystemArg, "header" | "claim">): SystemArg {
  return systemArg({ header, claim, schema: v.optional(v.unknown()) });
}

export const USER = /* @__PURE__ */ anyValue({ header: "x-user-id" });
/** Two tenants may each have a user "7", whether or not a mask asks for the tenant. */
export const TENANT = /* @__PURE__ */ anyValue({ header: "x-tenant-id" });

/** Whose connection it is: the verified person, and all that says whom they act for. */
export interface Owner {
  person: string;
  identity: string;
}

/** The local key is a host's, but stands for the one person at this machine. */
export function isLocal({ env, caller }: CallSource): boolean {
  return env.TOOLMASK_LOCAL === true && caller.id === LOCAL_CALLER;
}

/** Refuses a caller that stands for many people, who would all share one account. */
export function ownerOf(call: Call, { name, user }: Account): Owner {
  const { caller } = call;
  if (caller.anonymous) {
    const prompt = `This tool acts in the user's own ${name} account, so it needs a key or a sign-in.`;
    throw new MaskError("forbidden", {}, `${prompt} Do not retry; tell the user.`);
  }
  if (caller.host && !isLocal(call) && (systemValue(user, call) ?? undefined) === undefined) {
    const source = user.header ? `header ${user.header}` : `claim ${user.claim}`;
    const why = `This tool acts in one user's own ${name} account`;
    const prompt = `The ${source} is missing. ${why}, so the host must send it; the model cannot.`;
    throw new MaskError("system", {}, prompt);
  }
  return { person: personOf(caller.id), identity: identityValues(call).join() };
}

/** Names the owner's object, and gives away nothing of them. */
export function ownerId(person: string, identityDigest: string): Promise<string> {
  return sha256(JSON.stringify([person, identityDigest]));
}

export async function idOf({ person, identity }: Owner): Promise<string> {
  return ownerId(person, await sha256(identity));
}
