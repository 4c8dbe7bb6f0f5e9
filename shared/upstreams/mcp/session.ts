import { systemValue } from "../../mask/operation.ts";
import type { ToolResult } from "../../mask/result.ts";
import { spellOut } from "../../policy/confirm.ts";
import { conversationOf } from "../../policy/conversation.ts";
import { identityOf } from "../../policy/identity.ts";
import { boundedCache } from "../../util/bounded-cache.ts";
import { MaskError, toMaskError } from "../../util/errors.ts";
import { addSecret } from "../../util/secrets.ts";
import { connectionHeaders, readValue } from "../connection.ts";
import { fnContext } from "../fn.ts";
import type { McpAttempt } from "./attempt.ts";
import type { Attachment, McpConnection } from "./mcp-connection.ts";
import type { StoredSession } from "./session-store.ts";

interface SessionData {
  attachment: Attachment;
  secrets: string[];
}

const LOST = "The upstream session had ended, so its state was lost and a new one was started.";
const remembered = boundedCache<Attachment>(1000);

/** The SDK's client is large, so it loads on the first call and not at start-up. */
async function connection(mcpAttempt: McpAttempt, attachment?: Attachment): Promise<McpConnection> {
  return (await import("./mcp-connection.ts")).openConnection(mcpAttempt, attachment);
}

/** Calls a tool in the right session, and once more in a new one if the upstream has ended it. */
export async function callInSession(
  mcpAttempt: McpAttempt,
  tool: string,
  args: unknown,
): Promise<ToolResult> {
  const open = mcpAttempt.server.stateful ? conversationConnection : isolateConnection;
  for (let expired: string | undefined; ;) {
    const opened = await open(mcpAttempt, expired);
    try {
      return await opened.connection.callTool(tool, args);
    } catch (error) {
      if (!opened.connection.lost || expired !== undefined) throw error;
      expired = opened.id;
    } finally {
      opened.connection.close(opened.once);
    }
  }
}

interface Opened {
  connection: McpConnection;
  id: string;
  /** Nothing keeps this session, so it ends with the call. */
  once?: boolean;
}

/** A session opened for one tenant, or set up for one saved customer, must not serve another. */
async function sessionKey({ server, call }: McpAttempt): Promise<string> {
  const { name, url, auth } = server.options;
  const others = Object.values(server.system)
    .filter((arg) => !arg.identity)
    .map((arg) => systemValue(arg, call));
  if (auth?.accountId) others.push(await auth.accountId(call));
  return JSON.stringify([name, readValue(url, call), identityOf(call), ...others], spellOut);
}

async function isolateConnection(mcpAttempt: McpAttempt, expired?: string): Promise<Opened> {
  const { server, call } = mcpAttempt;
  const url = readValue(server.options.url, call)!;
  const shared = `${server.options.name} ${url}`;
  const own = async (): Promise<string> =>
    JSON.stringify([call.caller.id, await sessionKey(mcpAttempt)]);
  const known =
    expired === undefined ? (remembered.get(shared) ?? remembered.get(await own())) : undefined;
  const opened = await connection(mcpAttempt, known);
  const { attachment } = opened;
  // Only the author can say that a session holds no state and may serve many conversations.
  const once = Boolean(attachment.sessionId) && server.options.stateful !== false;
  if (!known && !once) remembered.set(attachment.sessionId ? await own() : shared, attachment);
  if (known) {
    // The server may have been replaced by one of another protocol era.
    const key = known.sessionId ? await own() : shared;
    opened.onBroken = () => remembered.delete(key);
  }
  return { connection: opened, id: attachment.sessionId ?? "", once };
}

async function conversationConnection(mcpAttempt: McpAttempt, expired?: string): Promise<Opened> {
  const { call, timeoutMs } = mcpAttempt;
  const { name, idleMs = 600_000 } = mcpAttempt.server.options;
  const conversation = conversationOf(call);
  const key = await sessionKey(mcpAttempt);
  const found = await conversation.acquire(key, { keepMs: idleMs, leaseMs: timeoutMs }, expired);
  if (expired !== undefined || (!found.session && found.lost)) call.notices.push(LOST);
  if (found.session) {
    const { attachment, secrets } = found.session.data as SessionData;
    for (const value of secrets) addSecret(call.secrets, value);
    return { connection: await connection(mcpAttempt, attachment), id: found.session.id };
  }

  let opened: McpConnection | undefined;
  try {
    // Read first, so that a missing secret is named as such and starts no session.
    const context = fnContext(mcpAttempt.server.options.setup ?? {}, call, mcpAttempt.signal);
    opened = await connection(mcpAttempt);
    const data: SessionData = {
      attachment: opened.attachment,
      secrets: await setUp(mcpAttempt, opened, context),
    };
    const session = {
      id: found.lease,
      data,
      close: await closeRequest(mcpAttempt, opened.attachment),
    };
    if (await conversation.publish(key, found.lease, session))
      return { connection: opened, id: session.id };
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
  { server, call }: McpAttempt,
  opened: McpConnection,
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
  { server: { options }, call }: McpAttempt,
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
