import type { DurableObjectNamespace } from "@cloudflare/workers-types";
import type { Call } from "../mask/call.ts";
import { MaskError } from "../mask/errors.ts";
import { binding, readSetting } from "../mask/setting.ts";
import type { Conversation, StateSlot } from "../mask/slots.ts";
import { withDeadline } from "../upstreams/deadline.ts";

export interface ConversationOptions {
  /** The Durable Object binding of `ConversationObject`. Default: "CONVERSATIONS". */
  binding?: string;
}

const HEADER = "x-conversation-id";
const META_KEYS = ["toolmask/conversation", "openai/session"];
const MAX_ID = 256;
const MIN_PUBLIC_ID = 16;
const STORE_TIMEOUT_MS = 5000;

/** The one place that says which conversation a call belongs to. */
function conversationId({ caller, headers, meta }: Call): string | undefined {
  const id = headers.get(HEADER) || META_KEYS.map((key) => meta?.[key]).find(Boolean);
  const refuse = (problem: string): never => {
    throw new MaskError(
      "system",
      {},
      `The header ${HEADER} ${problem}. The host must send it; the model cannot.`,
    );
  };
  if (id !== undefined && (typeof id !== "string" || id.length > MAX_ID))
    refuse(`must be text of up to ${MAX_ID} characters`);
  // A host acts for many people, and so does the one caller that stands for all without a key.
  if (id === undefined && (caller.host || caller.anonymous)) refuse("is missing");
  if (caller.anonymous && (id as string).length < MIN_PUBLIC_ID)
    refuse(`must be a random id of ${MIN_PUBLIC_ID} characters or more`);
  return id as string | undefined;
}

/** Keeps each conversation's state in a Durable Object, which all Workers of a project share. */
export function conversations(options: ConversationOptions = {}): StateSlot {
  const store = binding<DurableObjectNamespace>(options.binding ?? "CONVERSATIONS");
  return {
    needs: [store],
    open(call): Conversation {
      const namespace = readSetting(store, call.env);
      const id = conversationId(call);
      const name = JSON.stringify([call.caller.anonymous ? null : call.caller.id, id ?? null]);
      const ask = <Answer>(
        method: keyof Conversation,
        args: unknown[],
        waitMs = 0,
      ): Promise<Answer> =>
        // Not cancelled with the call: what has happened must still be stored.
        withDeadline("The conversation store", STORE_TIMEOUT_MS + waitMs, {}, async () => {
          const stub = namespace.get(namespace.idFromName(name));
          const response = await stub.fetch("http://conversation/", {
            method: "POST",
            body: JSON.stringify({ method, args }),
          });
          if (!response.ok) throw new Error(await response.text());
          return response.json<Answer>();
        }).catch((error: Error) => {
          const detail = `The conversation store failed: ${(error as MaskError).facts?.detail ?? error.message}`;
          throw new MaskError("state", { detail });
        });
      return {
        acquire: (...args) => ask("acquire", args, args[1].leaseMs),
        publish: (...args) => ask("publish", args),
      };
    },
  };
}
