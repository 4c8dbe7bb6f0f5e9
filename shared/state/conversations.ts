import type { DurableObjectNamespace, Response as StoreResponse } from "@cloudflare/workers-types";
import { accountPart } from "../account/part.ts";
import { binding, readSetting } from "../mask/setting.ts";
import type { CallSource } from "../mask/types.ts";
import { CONVERSATION_HEADER } from "../policy/conversation.ts";
import type { StateSlot } from "../policy/conversation.ts";
import { personOf } from "../policy/person.ts";
import { tracking } from "../policy/tracking.ts";
import { withDeadline } from "../util/deadline.ts";
import { invalid, MaskError } from "../util/errors.ts";
import { retryObject } from "../util/retry-object.ts";
import type { Address, Objects } from "./address.ts";
import { aroundMcp } from "./approval/around-mcp.ts";
import { chatOf, conversationId, givenId, isOneChat, MAX_ID, threadId } from "./chat.ts";
import type { Question } from "./conversation-object.ts";
import { approvalsSection } from "./page/approvals-section.ts";
import { conversationSection } from "./page/conversation-section.ts";
import type { Inheritance } from "./records.ts";
import { addRoutes } from "./routes.ts";

export interface ConversationOptions {
  /** The Durable Object binding of `ConversationObject`. Default: "CONVERSATIONS". */
  binding?: string;
  /** How long a conversation with an id outlasts its last call. Default: 30 days. */
  idleMs?: number;
  /** The same for a caller that sends no id, and so is its own conversation. Default: 4 hours. */
  callerIdleMs?: number;
  /** How long a saved value lasts where chats cannot be told apart. Default: 10 minutes. */
  sharedKeepMs?: number;
}

export const ADMIN_SCOPE = "toolmask:admin";
const MIN_PUBLIC_ID = 16;
const STORE_TIMEOUT_MS = 5000;
const HOUR = 3_600_000;
const WANTED = { inheritance: "wanted" } as const;

/** The one place that says which conversation a call belongs to. */
function addressOf(source: CallSource): Address {
  const { caller } = source;
  const id = conversationId(source);
  const place = threadId(source) ? "client's _meta.threadId" : `header ${CONVERSATION_HEADER}`;
  const refuse = (problem: string): never => {
    throw new MaskError(
      "system",
      {},
      `The ${place} ${problem}. The host must send it; the model cannot.`,
    );
  };
  // A host acts for many people, and so does the one caller that stands for all without a key.
  if (id === null)
    return caller.host || caller.anonymous ? refuse("is missing") : [personOf(caller.id), null];
  if (typeof id !== "string" || id.length > MAX_ID)
    return refuse(`must be text of up to ${MAX_ID} characters`);
  if (!caller.anonymous) return [personOf(caller.id), id];
  return id.length >= MIN_PUBLIC_ID
    ? [null, id]
    : refuse(`must be a random id of ${MIN_PUBLIC_ID} characters or more`);
}

/** Keeps each conversation's state in a Durable Object, which all Workers of a project share. */
export function conversations(options: ConversationOptions = {}): StateSlot {
  const { idleMs = 30 * 24 * HOUR, callerIdleMs = 4 * HOUR, sharedKeepMs = 600_000 } = options;
  if (![idleMs, callerIdleMs, sharedKeepMs].every((ms) => ms > 0 && Number.isFinite(ms)))
    invalid(
      "conversations",
      "`idleMs`, `callerIdleMs` and `sharedKeepMs` must be positive numbers of milliseconds.",
    );
  const store = binding<DurableObjectNamespace>(options.binding ?? "CONVERSATIONS");

  const asker = (source: CallSource, address: Address) => {
    const namespace = readSetting(store, source.env);
    const isThread = address.length === 2 && address[1] !== null && address[1] === threadId(source);
    return <Answer>(
      method: Question["method"],
      args: unknown[] = [],
      waitMs = 0,
    ): Promise<Answer> =>
      // Not cancelled with the call: what has happened must still be stored.
      withDeadline("The conversation store", STORE_TIMEOUT_MS + waitMs, {}, async (signal) => {
        const send = (to: Address, question: Omit<Question, "idleMs">): Promise<StoreResponse> => {
          const id = namespace.idFromName(JSON.stringify(to));
          const body = JSON.stringify({
            ...question,
            idleMs: to[1] === null ? callerIdleMs : idleMs,
          });
          const init = { method: "POST", body };
          // Each question may be put twice: a repeat changes nothing, or else is refused.
          return retryObject(() => namespace.get(id).fetch("http://conversation/", init), signal);
        };
        let response = await send(address, { method, args, ...(isThread && WANTED) });
        if (response.status === 409) {
          // In format 1 all threads shared one conversation, and what that has closed stays closed.
          const parent: Address = [address[0], givenId(source) as string | null];
          const left = await send(parent, { method: "bequeath", args: [] });
          const inheritance = { ...(await left.json<Inheritance>()), parent };
          response = await send(address, { method, args, inheritance });
        }
        if (!response.ok) throw new Error(await response.text());
        const answer = await response.json<Answer>();
        // Or the new chat that follows a thread's reset would inherit the same again.
        if (method === "reset" && answer)
          await send(answer as unknown as Address, { method: "disown", args: [] });
        return answer;
      }).catch((error: Error) => {
        const detail = `The conversation store failed: ${(error as MaskError).facts?.detail ?? error.message}`;
        throw new MaskError("state", { detail });
      });
  };

  const objects: Objects = { addressOf, asker };

  return {
    needs: [store],
    tracking,
    objects,
    around: (...args) => aroundMcp(objects, ...args),
    addRoutes: (...args) => addRoutes(objects, ...args),
    account: accountPart([approvalsSection(objects), conversationSection(objects)]),
    isOneChat,
    open(source) {
      const ask = asker(source, addressOf(source));
      const { prefix, kind } = chatOf(source);
      // Values that have the conversation to themselves end with it.
      const named = prefix ? idleMs : Infinity;
      const maxMs = { named, session: callerIdleMs, shared: sharedKeepMs }[kind];
      const bounded = maxMs !== Infinity;
      return {
        // Taint is not split, so that a new session reopens no tool.
        enter: (...args) => ask("enter", args),
        // JSON would turn an absent argument into null.
        acquire: (key, times, expired = "") =>
          ask("acquire", [prefix + key, times, expired], times.leaseMs),
        publish: (key, ...args) => ask("publish", [prefix + key, ...args]),
        load: (identity) => ask("load", [prefix + identity, ...(bounded ? [maxMs] : [])]),
        save(identity, changes) {
          const shortened = changes.map((change) => ({
            ...change,
            keepMs: Math.min(change.keepMs ?? maxMs, maxMs),
          }));
          return ask("save", [prefix + identity, bounded ? shortened : changes]);
        },
        keep: (key, ...args) => ask("keep", [prefix + key, ...args]),
        recall: (key) => ask("recall", [prefix + key]),
        offer: (digest, keepMs) => ask("offer", [prefix + digest, keepMs]),
        redeem: (digest, token) => ask("redeem", [prefix + digest, token]),
      };
    },
    async manage(request, source) {
      const other = new URL(request.url).searchParams.get("caller");
      if (other !== null && !source.caller.scopes.includes(ADMIN_SCOPE)) {
        throw new MaskError(
          "forbidden",
          {},
          `Another caller's conversation needs the scope ${ADMIN_SCOPE}.`,
        );
      }
      const address: Address =
        other === null
          ? addressOf(source)
          : [personOf(other), source.headers.get(CONVERSATION_HEADER) || null];
      const ask = asker(source, address);
      if (request.method === "DELETE") await ask("reset", [], 10_000);
      return Response.json({ caller: address[0], id: address[1], ...(await ask<object>("show")) });
    },
  };
}
