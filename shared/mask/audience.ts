import { invalid } from "../util/errors.ts";
import type { Audience } from "./types.ts";

export interface AudienceOptions<Input = never, System = Record<string, unknown>> {
  /** Who can see what it reads or writes, such as "ticket 7". `system` has the operation's own. */
  audience?: string | ((input: Input, system: System) => string | undefined);
  /** Audiences with one realm can match across upstreams. Default: the upstream alone. */
  realm?: string;
}

/** An operation that belongs to no `upstream` can match another only by a realm. */
export function checkedAudience(
  owner: string,
  { audience, realm }: AudienceOptions<never, never>,
  upstream?: Audience["upstream"],
): Audience | undefined {
  if (audience === undefined) return undefined;
  const isText = (value: unknown): boolean => typeof value === "string" && value.trim() !== "";
  if (!isText(audience) && typeof audience !== "function")
    invalid(owner, "`audience` must be text, or a function of the arguments that gives text.");
  if (realm === undefined ? !upstream : !isText(realm))
    invalid(owner, '`audience` needs a `realm`: the name of its system, such as "helpdesk".');
  return { of: audience, realm, upstream: upstream ?? [] };
}
