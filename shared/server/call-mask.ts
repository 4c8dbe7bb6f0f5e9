import { startCall } from "../mask/call.ts";
import { callFailure, runCall } from "../mask/pipeline.ts";
import { withNote } from "../mask/result.ts";
import type { Call, Caller, Mask } from "../mask/types.ts";
import type { ApprovalQuestion } from "../policy/confirm.ts";
import { fillSlots } from "../policy/slots.ts";
import type { SlotOptions } from "../policy/slots.ts";
import { checkLabels } from "../policy/taint-rules.ts";
import { invalid } from "../util/errors.ts";

export interface CallOptions<System = unknown> extends SlotOptions {
  /** Variables, secrets and bindings: a Worker's `env`, or `process.env`. */
  env?: object;
  /** System arguments by name, those of inner masks included. */
  system?: Partial<System> & Record<string, unknown>;
  /** Or the headers that they come from. */
  headers?: HeadersInit;
  /** Who the call is made for. Default: a host with every scope. */
  caller?: Caller;
  /** Asks a person, for a mask that needs approval. */
  approve?: (question: string, parts: ApprovalQuestion) => boolean | Promise<boolean>;
  signal?: AbortSignal;
}

const NO_HEADERS = { get: (): null => null };

/** Calls a mask from host code. The output is whole and unrendered; failures throw `MaskError`. */
export async function callMask<Input, Output, System>(
  mask: Mask<Input, Output, System>,
  input: NoInfer<Input>,
  options: CallOptions<NoInfer<System>> = {},
): Promise<Output & { note?: string }> {
  // With no state, the mask's labels may be for the rules of a Worker that is not at hand.
  if (options.state) checkLabels("callMask", [mask], options.taint);
  const call = hostCall(mask, options);
  const { output, notes } = await runCall(mask, input, call).catch((thrown: unknown) => {
    throw callFailure(thrown, call);
  });
  const note = notes.join(" ");
  return (note ? withNote(output as object, note) : output) as Output & { note?: string };
}

export function hostCall(mask: Mask, options: CallOptions): Call {
  const given = Object.entries(options.system ?? {}).flatMap(([name, value]) => {
    const args = mask.systemArgs.filter(([known]) => known === name);
    if (args.length === 0) invalid(`Mask ${mask.name}`, `it has no system argument "${name}".`);
    return args.map(([, arg]) => [arg, value] as const);
  });
  const call = startCall({
    env: (options.env ?? {}) as Record<string, unknown>,
    caller: options.caller ?? { id: "host", scopes: mask.scopes, claims: {}, host: true },
    headers: options.headers ? new Headers(options.headers) : NO_HEADERS,
    slots: fillSlots("callMask", [mask], options, mask.needs),
    signal: options.signal,
    given: new Map(given),
  });
  const { approve } = options;
  call.approve = approve && ((question) => approve(question.text, question));
  return call;
}
