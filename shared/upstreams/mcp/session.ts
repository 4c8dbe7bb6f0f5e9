import { conversationOf } from "../../mask/conversation.ts";
import type { StoredSession } from "../../mask/conversation.ts";
import { MaskError, toMaskError } from "../../mask/errors.ts";
import { spellOut } from "../../mask/confirm.ts";
import { systemValue } from "../../mask/operation.ts";
import { addSecret } from "../../mask/redact.ts";
import type { ToolResult } from "../../mask/result.ts";
import { identityOf } from "../../mask/slots.ts";
import { connectionHeaders, readValue } from "../connection.ts";
import { fnContext } from "../fn.ts";
import type { Attachment, Link, Visit } from "./link.ts";

interface SessionData {
  attachment: Attachment;
  secrets: string[];
}

const LOST = "The upstream session had ended, so its state was lost and a new one was started.";
const MAX_REMEMBERED = 1000;
// Settled data only: a pending promise must not outlive its request.
const remembered = new Map<string, Attachment>();

/** The SDK's client is large, so it loads on the first call and not at start-up. */
async function link(visit: Visit, attachment?: Attachment): Promise<Link> {
  return (await import("./link.ts")).openLink(visit, attachment);
}

/** Calls a tool in the right session, and once more in a new one if the upstream has ended it. */
export async function callInSession(
  visit: Visit,
  tool: string,
  args: unknown,
): Promise<ToolResult> {
  const open = visit.server.stateful ? conversationLink : isolateLink;
  for (let expired: string | undefined; ;) {
    const opened = await open(visit, expired);
    try {
      return await opened.link.callTool(tool, args);
    } catch (error) {
      if (!opened.link.lost || expired !== undefined) throw error;
      expired = opened.id;
    } finally {
      opened.link.close(opened.once);
    }
  }
}

interface Opened {
  link: Link;
  id: string;
  /** Nothing keeps this session, so it ends with the call. */
  once?: boolean;
}

/** A session opened for one tenant, or set up for one saved customer, must not serve another. */
function sessionKey({ server, call }: Visit): string {
  const { name, url } = server.options;
  const others = Object.values(server.system)
    .filter((arg) => !arg.identity)
    .map((arg) => systemValue(arg, call));
  return JSON.stringify([name, readValue(url, call), identityOf(call), ...others], spellOut);
}

async function isolateLink(visit: Visit, expired?: string): Promise<Opened> {
  const { server, call } = visit;
  const url = readValue(server.options.url, call)!;
  const shared = `${server.options.name} ${url}`;
  const own = (): string => JSON.stringify([call.caller.id, sessionKey(visit)]);
  const known =
    expired === undefined ? (remembered.get(shared) ?? remembered.get(own())) : undefined;
  const opened = await link(visit, known);
  const { attachment } = opened;
  // Only the author can say that a session holds no state and may serve many conversations.
  const once = Boolean(attachment.sessionId) && server.options.stateful !== false;
  if (!known && !once) {
    if (remembered.size >= MAX_REMEMBERED) remembered.delete(remembered.keys().next().value!);
    remembered.set(attachment.sessionId ? own() : shared, attachment);
  }
  if (known) {
    // The server may have been replaced by one of another protocol era.
    opened.onBroken = () => [shared, own()].forEach((key) => remembered.delete(key));
  }
  return { link: opened, id: attachment.sessionId ?? "", once };
}

async function conversationLink(visit: Visit, expired?: string): Promise<Opened> {
  const { call, timeoutMs } = visit;
  const { name, idleMs = 600_000 } = visit.server.options;
  const conversation = conversationOf(call);
  const key = sessionKey(visit);
  const found = await conversation.acquire(key, { keepMs: idleMs, leaseMs: timeoutMs }, expired);
  if (expired !== undefined || (!found.session && found.lost)) call.notices.push(LOST);
  if (found.session) {
    const { attachment, secrets } = found.session.data as SessionData;
    for (const value of secrets) addSecret(call.secrets, value);
    return { link: await link(visit, attachment), id: found.session.id };
  }

  let opened: Link | undefined;
  try {
    // Read first, so that a missing secret is named as such and starts no session.
    const context = fnContext(visit.server.options.setup ?? {}, call, visit.signal);
    opened = await link(visit);
    const data: SessionData = {
      attachment: opened.attachment,
      secrets: await setUp(visit, opened, context),
    };
    const session = { id: found.lease, data, close: await closeRequest(visit, opened.attachment) };
    if (await conversation.publish(key, found.lease, session))
      return { link: opened, id: session.id };
    throw new MaskError("timeout", { detail: `${name}: the session took too long to open.` });
  } catch (error) {
    opened?.close(true);
    const released = conversation.publish(key, found.lease).catch(() => false);
    call.waitUntil?.(released);
    await released;
    throw error;
  }
}

async function setUp(
  { server, call }: Visit,
  opened: Link,
  context: ReturnType<typeof fnContext>,
): Promise<string[]> {
  const { name, setup, lock } = server.options;
  const secrets: string[] = [];
  if (!setup) return secrets;
  const tools = Object.keys(lock.tools).map((tool) => [
    tool,
    (args: unknown) => opened.callTool(tool, args),
  ]);
  const hide = (value: string): void => {
    secrets.push(value);
    addSecret(call.secrets, value);
  };
  try {
    await setup.run({
      ...context,
      call: Object.fromEntries(tools) as never,
      hide,
    });
    return secrets;
  } catch (thrown) {
    const { message, facts } = toMaskError(thrown);
    const detail = `The set-up step of ${name} failed: ${facts.detail ?? message}`;
    // Its tools are unknown to the agent, so their errors are no prompt for it.
    throw new MaskError(
      "unreachable",
      { detail },
      "The service could not be prepared. Try once more, then tell the user.",
    );
  }
}

async function closeRequest(
  { server: { options }, call }: Visit,
  { sessionId, protocolVersion }: Attachment,
): Promise<StoredSession["close"]> {
  if (!sessionId) return undefined;
  const headers = { "mcp-session-id": sessionId, "mcp-protocol-version": protocolVersion! };
  return {
    url: readValue(options.url, call)!,
    headers: await connectionHeaders(options, call, headers),
    binding: options.binding?.name,
  };
}
