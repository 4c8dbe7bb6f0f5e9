import * as v from "valibot";
import { startCall } from "../mask/call.ts";
import type { CallSource } from "../mask/types.ts";
import { isSecureUrl } from "../oauth/config.ts";
import { HOST_SCOPE } from "../policy/keys.ts";
import type { ServerConfig } from "../server/config.ts";
import { parseRequest } from "../server/mcp-request.ts";
import { refusal } from "../server/refusal.ts";
import { withRequestText } from "../server/request-body.ts";
import { isScope } from "./account.ts";
import type { Account } from "./account.ts";
import { Refusal } from "./authorization-code.ts";
import { beginFlow, disconnect, finishFlow } from "./flow.ts";
import { grantRecord, isInForce } from "./grant.ts";
import { idOf, ownerOf } from "./owner.ts";
import type { Connection } from "./store.ts";

const Body = /* @__PURE__ */ v.union([
  v.strictObject({
    redirect_uri: v.pipe(v.string(), v.check(isSecureUrl)),
    scopes: v.optional(v.array(v.pipe(v.string(), v.check<string>(isScope))), []),
  }),
  v.strictObject({ query: v.string() }),
]);
const USAGE =
  'To begin, send {"redirect_uri":"https://...","scopes":[...]}. To finish, send {"query":"..."}.';
const MAX_BODY = 16_384;
const PRIVATE = { headers: { "cache-control": "no-store" } };

/** Answers `/connections/<name>`, for the user that a host's headers name. */
export async function answerHost(
  config: ServerConfig,
  account: Account,
  request: Request,
  source: CallSource,
): Promise<Response> {
  if (!source.caller.host)
    return refusal(403, `This needs the scope ${HOST_SCOPE}. A person uses /account/.`);
  const connection = { source, account, ownerId: await idOf(ownerOf(startCall(source), account)) };
  if (request.method === "GET") return status(connection);
  if (request.method === "DELETE")
    return Response.json({ connected: false, revoked: await disconnect(config, connection) });
  return withRequestText(request, request.headers, MAX_BODY, async (text) => {
    const { success, output: body } = v.safeParse(Body, parseRequest(text));
    if (!success) return refusal(400, USAGE);
    if ("query" in body) return finish(config, connection, new URLSearchParams(body.query));
    const { url } = await beginFlow(connection, body.scopes, { redirectUri: body.redirect_uri });
    return Response.json({ url }, PRIVATE);
  });
}

async function status(connection: Connection): Promise<Response> {
  const grant = (await (await grantRecord(connection)).read())?.value;
  return Response.json({ connected: isInForce(grant), scopes: grant?.scopes ?? [] }, PRIVATE);
}

async function finish(
  config: ServerConfig,
  connection: Connection,
  query: URLSearchParams,
): Promise<Response> {
  try {
    if (await finishFlow(config, connection, query)) return await status(connection);
    return refusal(404, "This user has begun no such connection, or it has expired or was used.");
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return refusal(400, `${connection.account.name} refused with ${error.code}.`);
  }
}
