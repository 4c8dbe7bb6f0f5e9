import type { SystemArg, Use } from "../mask/types.ts";

/** The system arguments of a base that a spec may name. It must not send a secret somewhere else. */
export function inheritedSystem(base: Use): Record<string, SystemArg> {
  const offered = (base.kind === "mask" ? base.systemArgs : []).filter(
    ([, { needs }]) => !needs.some(({ kind }) => kind === "secret"),
  );
  return Object.fromEntries(offered.toReversed());
}
