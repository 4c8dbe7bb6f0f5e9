import { TOKEN_CALLER } from "../policy/keys.ts";
import type { AuditRecord } from "../server/audit.ts";
import type { Call, Caller, CallSource, Env } from "./call.ts";
import type { Conversation } from "./conversation.ts";
import { invalid, MaskError } from "./errors.ts";
import type { Mask } from "./mask.ts";
import { systemValue } from "./operation.ts";
import type { Operation, SystemArg } from "./operation.ts";
import type { Need } from "./setting.ts";
import { brokenRule, checkLabels, taintPolicy } from "./taint.ts";
import type { TaintOptions, TaintPolicy } from "./taint.ts";
import { secretsReader } from "./worker-secrets.ts";

export interface StateSlot {
  readonly needs: readonly Need[];
  open(call: CallSource): Conversation;
  /** Answers `/conversation`, where a conversation is shown and reset. */
  manage(request: Request, source: CallSource): Promise<Response>;
}

export interface OAuthSlot {
  readonly needs: readonly Need[];
  /** The caller that a token stands for, or why it is not valid. Throws when it cannot decide. */
  verify(token: string, request: Request, env: Env): Promise<Caller | string>;
  /** The URL of the Worker's RFC 9728 metadata, for challenges. */
  metadataUrl(request: Request, env: Env): string;
  metadata(request: Request, env: Env, scopes: readonly string[]): Response;
}

/** The request that an audit record is about. For a tool call, it is the `Call`. */
export interface Occasion extends Pick<CallSource, "env" | "headers" | "meta" | "waitUntil"> {
  /** The HTTP status of a refusal. */
  readonly status?: number;
}

export interface TelemetrySlot {
  readonly needs: readonly Need[];
  /** Watches one operation, with the policy checks before it. */
  operation(operation: Operation, call: Call, run: () => Promise<unknown>): Promise<unknown>;
  record(record: AuditRecord, occasion: Occasion): void;
}

/** The heavy parts, which come from subpath exports so that other Workers do not carry them. */
export interface SlotOptions {
  /** `conversations()`, from "toolmask/state". It also turns taint tracking on. */
  state?: StateSlot;
  taint?: TaintOptions;
}

export interface Slots {
  readonly state?: StateSlot;
  readonly telemetry?: TelemetrySlot;
  /** Absent where nothing is tracked. */
  readonly taint?: TaintPolicy;
  /** The secrets of all masks that are served together. */
  readonly secrets?: (env: Env) => ReadonlySet<string>;
  /** The identity arguments of all masks that are served together. */
  readonly identity: readonly SystemArg[];
}

/** Without `tracked`, the masks' labels may be for the rules of a Worker that is not at hand. */
export function fillSlots(
  owner: string,
  masks: readonly Mask[],
  options: SlotOptions & { oauth?: OAuthSlot; telemetry?: TelemetrySlot },
  tracked = true,
): Slots {
  const { state, oauth, telemetry } = options;
  const taint = taintPolicy(owner, options.taint);
  if (tracked) checkLabels(owner, masks, taint);
  if (!state) {
    const fix =
      'Pass `state: conversations()`, from "toolmask/state" (`toolmask new --state --worker <name>` does)';
    const stateful = masks.find((mask) => mask.stateful);
    if (stateful) invalid(owner, `${stateful.name} keeps state. ${fix}.`);
    if (options.taint) invalid(owner, `\`taint\` is tracked in the conversation. ${fix}.`);
    const labels = masks.flatMap((mask) => mask.labels);
    if (brokenRule(taint, labels, labels)) {
      invalid(
        owner,
        `its masks are private, untrusted and egress together, so injected text could leak data. ${fix}, to track that.`,
      );
    }
  }
  const args = masks.flatMap((mask) => mask.systemArgs.map(([, arg]) => arg));
  return {
    state,
    taint: state && taint,
    secrets: secretsReader([...masks, oauth, telemetry].flatMap((part) => part?.needs ?? [])),
    identity: [...new Set(args.filter((arg) => arg.identity))],
  };
}

/** Who the call is for, such as its tenant, as text that is the same for every mask of a Worker. */
export function identityOf(call: Call): string {
  const pairs = call.slots.identity.flatMap((arg) => {
    try {
      const value = systemValue(arg, call);
      return value === undefined ? [] : JSON.stringify([arg.claim, value]);
    } catch (error) {
      if (error instanceof MaskError && error.kind === "system") return [];
      throw error;
    }
  });
  // A user's clients share a conversation for the sake of taint, and nothing else in it.
  if (call.caller.id.startsWith(TOKEN_CALLER)) pairs.push(call.caller.id);
  return [...new Set(pairs)].sort().join();
}
