import type { Call, Caller, Mask } from "../../mask/types.ts";
import { HOST_SCOPE } from "../../policy/keys.ts";
import type { Approval } from "./approvals.ts";

const claimOf = ({ claims }: Caller, name: string): unknown =>
  Object.hasOwn(claims, name) ? claims[name] : null;

/** One caller may have several keys. Only one that could have made this call may approve it. */
export function requiredOwner(
  mask: Pick<Mask, "scopes">,
  { caller, slots }: Call,
): Approval["owner"] {
  const claims = slots.identity.flatMap(({ claim }) =>
    claim ? [[claim, claimOf(caller, claim)] as const] : [],
  );
  return {
    scopes: [...mask.scopes, ...(caller.host ? [HOST_SCOPE] : [])],
    claims: Object.fromEntries(claims),
  };
}

/** For an approval in the caller's own conversation. */
export function owns(caller: Caller, { owner }: Pick<Approval, "owner">): boolean {
  return (
    owner.scopes.every((scope) => caller.scopes.includes(scope)) &&
    Object.entries(owner.claims).every(
      ([name, value]) => JSON.stringify(claimOf(caller, name)) === JSON.stringify(value),
    )
  );
}
