import { parseJson } from "../util/json.ts";
import { TOKEN_CALLER } from "./keys.ts";

/** A caller's id without its OAuth client. An app registers a client for each Worker, and its user stays one. */
export function personOf(caller: string): string {
  const parts = caller.startsWith(TOKEN_CALLER) && parseJson(caller.slice(TOKEN_CALLER.length));
  if (!Array.isArray(parts) || parts.length !== 3) return caller;
  const [issuer, client, sub] = parts as unknown[];
  // A client's own token has the client's id as `sub`, which could match that of a user.
  return sub === client ? caller : TOKEN_CALLER + JSON.stringify([issuer, sub]);
}
