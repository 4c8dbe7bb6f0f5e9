import type { CallSource } from "../mask/types.ts";
import type { AuditRecord } from "./audit-record.ts";
import { audit } from "./audit.ts";
import type { ServerConfig } from "./config.ts";

/** An HTTP refusal for the host, in the form that MCP clients print. */
export function refusal(status: number, message: string, headers?: HeadersInit): Response {
  const body = { jsonrpc: "2.0", error: { code: -32000, message }, id: null };
  return Response.json(body, { status, headers });
}

/** A refusal that is audited and, with `challenge`, tells the client how to sign in. */
export function deny(
  config: ServerConfig,
  { request, env, ...rest }: { request: Request } & Pick<CallSource, "env" | "meta" | "waitUntil">,
  status: number,
  message: string,
  record: Omit<AuditRecord, "event">,
  challenge?: { error?: string; scope?: string },
): Response {
  const audited = { ...rest, env, headers: request.headers, status };
  audit(config, { event: "denied", detail: message, ...record }, audited);
  if (!challenge) return refusal(status, message);
  const parts = Object.entries({
    ...challenge,
    resource_metadata: config.oauth?.metadataUrl({ config, request, env }),
  });
  const given = parts.flatMap(([name, value]) => (value ? `${name}="${value}"` : []));
  return refusal(status, message, { "www-authenticate": `Bearer ${given.join(", ")}`.trim() });
}
