import type { Need } from "../mask/setting.ts";
import type { Mask, Slots } from "../mask/types.ts";
import type { ConnectionsSlot, Credential } from "../upstreams/connection.ts";
import { invalid } from "../util/errors.ts";
import type { StateSlot } from "./conversation.ts";
import { systemArgsOf } from "./system-args-of.ts";
import { taintPolicy, TRIFECTA } from "./taint-rules.ts";
import type { TaintOptions } from "./taint-rules.ts";
import { secretsReader } from "./worker-secrets.ts";

declare module "../mask/types.ts" {
  interface Slots {
    readonly connections?: ConnectionsSlot;
  }
}

/** The heavy parts, which come from subpath exports so that other Workers do not carry them. */
export interface SlotOptions {
  /** `conversations()`, from "toolmask/state". It also turns taint tracking on. */
  state?: StateSlot;
  taint?: TaintOptions;
}

/** The slots for masks that are served together. `needs` are those of the whole Worker. */
export function fillSlots(
  owner: string,
  masks: readonly Mask[],
  options: SlotOptions,
  needs: readonly Need[],
): Slots {
  const { state } = options;
  const taint = taintPolicy(owner, options.taint);
  if (!state) {
    const fix =
      'Pass `state: conversations()`, from "toolmask/state" (`toolmask new --state --worker <name>` does)';
    const stateful = masks.find((mask) => mask.stateful);
    if (stateful) invalid(owner, `${stateful.name} keeps state. ${fix}.`);
    if (options.taint) invalid(owner, `\`taint\` is tracked in the conversation. ${fix}.`);
    const labels = masks.flatMap((mask) => mask.labels);
    if (TRIFECTA.every((label) => labels.includes(label))) {
      invalid(
        owner,
        `its masks are private, untrusted and egress together, so injected text could leak data. ${fix}, to track that.`,
      );
    }
  }
  const args = systemArgsOf(masks);
  const connections = masks
    .flatMap((mask) => mask.operations.map(({ route }) => route?.auth as Credential | undefined))
    .find((auth) => auth?.connections)?.connections!(masks);
  return {
    ...(state && {
      state,
      taint,
      ...state.tracking.slots(masks),
      ...(connections && { connections, approve: connections.approve }),
    }),
    secrets: secretsReader(needs),
    identity: [...new Set(args.filter((arg) => arg.identity).concat(connections?.identity ?? []))],
  };
}
