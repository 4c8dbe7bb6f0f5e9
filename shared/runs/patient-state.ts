import type { Conversation, StateSlot } from "../policy/conversation.ts";
import type { Ask } from "../state/address.ts";
import { MaskError } from "../util/errors.ts";
import { retry } from "../util/retry.ts";

type Method = (...args: unknown[]) => Promise<unknown>;

function patient(method: Method): Method {
  return (...args) =>
    retry(() => method(...args), {
      retries: 5,
      backoffMs: 1000,
      signal: new AbortController().signal,
      waitMs: (error, ms) =>
        error instanceof MaskError && error.kind === "state" ? ms : undefined,
    });
}

/** Waits out a failure of the store, which a run would otherwise keep as a step's result. */
export function patientState(state: StateSlot): StateSlot {
  return {
    ...state,
    objects: {
      ...state.objects,
      asker: (...args) => patient(state.objects.asker(...args) as Method) as Ask,
    },
    open(source) {
      const methods = Object.entries(state.open(source)) as [string, Method][];
      const entries = methods.map(([name, method]) => [name, patient(method)]);
      return Object.fromEntries(entries) as Conversation;
    },
  };
}
