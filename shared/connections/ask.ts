import type { ElicitRequestURLParams } from "@modelcontextprotocol/server";
import { baseOf } from "../account/base.ts";
import type { Call } from "../mask/types.ts";
import { CAPABILITIES_KEY } from "../server/mcp-request.ts";
// It declares `received`, whichever other entries a project imports.
import type {} from "../state/approval/around-mcp.ts";
import { MaskError } from "../util/errors.ts";
import { sha256 } from "../util/sha256.ts";
import { accountsOf, union } from "./account.ts";
import type { Account } from "./account.ts";
import { covers, grantRecord, isInForce } from "./grant.ts";
import { idOf, isLocal, ownerOf } from "./owner.ts";
import { recordOf } from "./store.ts";
import type { Connection, Kept } from "./store.ts";

/** What a link asks of the person. It is stored with its owner, so nobody else can find it. */
export interface Invitation {
  tool: string;
  scopes: string[];
  /** The mask's own. A key that could not make the call cannot choose its account either. */
  toolScopes: readonly string[];
}

const LINK_MS = 3_600_000;
// Within the 60 seconds after which the official SDKs give up.
const WAIT_MS = 45_000;
const POLL_MS = 1000;

export function invitationRecord(connection: Connection, id: string): Promise<Kept<Invitation>> {
  return recordOf(connection, `invitation:${id}`);
}

interface Asked {
  /** Ends the call. */
  error: MaskError;
  link?: { id: string; url: string };
}

/** Asks for all that the call's tool needs of an account, and for `more`. */
export async function invite(
  call: Call,
  account: Account,
  more: readonly string[],
): Promise<Asked> {
  const { name } = account;
  const mask = call.slots.served!.find((one) => one.name === call.tool);
  const scopes = union(mask && accountsOf(mask).get(account), more);
  call.connecting = { name, scopes };
  const ending = (way: string): MaskError =>
    new MaskError(
      "asking",
      { code: name, scopes },
      `Not done yet: this needs access to the user's own ${name} account. ${way}`,
    );
  // A host's users have no key to sign in with.
  if (call.caller.host && !isLocal(call))
    return {
      error: ending("Ask them to connect it in this application, and then repeat this call."),
    };
  const base = call.received ? baseOf(call.received.request) : call.base;
  if (!mask || !base)
    return {
      error: ending("They get a link for that when the tool is next called from an MCP client."),
    };

  const owner = ownerOf(call, account);
  const ownerId = await idOf(owner);
  const invitation = { tool: mask.name, scopes, toolScopes: mask.scopes };
  const id = (await sha256(JSON.stringify([ownerId, name, invitation]))).slice(0, 16);
  const record = await invitationRecord({ source: call, ownerId, account }, id);
  await record.write(invitation, LINK_MS);
  // The page cannot send the identity headers that the local key came with.
  const named = isLocal(call) && owner.identity ? `&for=${await sha256(owner.identity)}` : "";
  const url = `${base}/account/?connect=${id}${named}`;
  const error = ending(`Ask them to connect it at ${url} and then repeat this call.`);
  return { error, link: { id, url } };
}

/** Returns once the person has connected, which only a client with URL elicitation can wait for. */
export async function askFirst(call: Call, account: Account, scopes: string[]): Promise<void> {
  const { error, link } = await invite(call, account, scopes);
  const capabilities = call.meta?.[CAPABILITIES_KEY] as { elicitation?: { url?: object } } | null;
  if (!link || !capabilities?.elicitation?.url) throw error;

  const question = `connect-${link.id}`;
  const reply = call.received!.retry.inputResponses?.[question] as { action?: unknown } | undefined;
  if (!reply) {
    const message = `${call.tool} needs access to your own ${account.name} account.`;
    // The SDK's type has the `elicitationId` of 2025-11-25, which this revision has dropped.
    const params = { mode: "url", url: link.url, message } as ElicitRequestURLParams;
    call.interruption = {
      resultType: "input_required",
      inputRequests: { [question]: { method: "elicitation/create", params } },
    };
    throw error;
  }
  // A client with nobody at it declines by itself, so the model gets the link as well.
  if (reply.action !== "accept") {
    const no = `The user did not connect their ${account.name} account. Do not retry unless they ask.`;
    throw new MaskError("unapproved", {}, `${no} They can open ${link.url} to connect it.`);
  }
  const ownerId = await idOf(ownerOf(call, account));
  const record = await grantRecord({ source: call, ownerId, account });
  // "accept" says only that they have opened the link.
  for (const end = Date.now() + WAIT_MS; Date.now() < end && !call.signal?.aborted;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    // Only read, or each look would send a refused refresh token again.
    const grant = (await record.read())?.value;
    if (!isInForce(grant) || !covers(grant, scopes)) continue;
    call.connecting = undefined;
    return;
  }
  throw error;
}
