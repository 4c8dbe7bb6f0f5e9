import type { SyncKvStorage } from "@cloudflare/workers-types";
import { answerCall } from "../mask/answer.ts";
import { textOf } from "../mask/result.ts";
import type { ToolResult } from "../mask/result.ts";
import type { Mask } from "../mask/types.ts";
import type { Conversation, StateSlot } from "../policy/conversation.ts";
import { identityOf } from "../policy/identity.ts";
import { tracking } from "../policy/tracking.ts";
import { hostCall } from "../server/call-mask.ts";
import type { CallOptions } from "../server/call-mask.ts";
import { errorResult } from "../server/call-tool.ts";
import { Records } from "../state/records.ts";
import { toMaskError } from "../util/errors.ts";
import type { MaskError } from "../util/errors.ts";
import { withStubs } from "./stub.ts";
import type { Stub, StubCall } from "./stub.ts";

export interface TestOptions<System = unknown> extends Omit<CallOptions<System>, "state"> {
  stubs?: readonly Stub[];
}

export interface TestResult<Output> {
  /** Checked and trimmed, but not rendered or cut. Absent when the call failed. */
  output?: Output;
  error?: MaskError;
  /** What the model reads, whether the call succeeded or failed. */
  text: string;
  /** The whole MCP result. */
  result: ToolResult;
  /** The operations that were called, in order. */
  calls: StubCall[];
  /** What the mask saved to the conversation. */
  saved: Record<string, unknown>;
}

/** Calls a mask as a model would, with stubs in place of its operations. It sends no request. */
export async function testMask<Input, Output, System>(
  real: Mask<Input, Output, System>,
  input: NoInfer<Input> | Record<string, unknown>,
  { stubs = [], ...options }: TestOptions<NoInfer<System>> = {},
): Promise<TestResult<Output>> {
  const calls: StubCall[] = [];
  const faults: unknown[] = [];
  const mask = withStubs(real, stubs, calls, faults);
  const records = recordsInMemory();
  // Sessions belong to real operations, and nothing manages this conversation.
  const open = (): Partial<Conversation> => records;
  const state = { needs: [], tracking, open, isOneChat: () => true } as unknown as StateSlot;
  const call = hostCall(mask, { ...options, state });

  let ending: Pick<TestResult<Output>, "output" | "error" | "result">;
  try {
    const { output, result } = await answerCall(mask, input, call);
    ending = { output: output as Output, result };
  } catch (thrown) {
    const error = toMaskError(thrown);
    ending = { error, result: errorResult(error) };
  }
  // Thrown here, since `run` may have caught it, and the model is shown no unexpected error.
  if (faults.length > 0) throw faults[0];
  const text = ending.result.content.map(textOf).filter(Boolean).join("\n");
  return { ...ending, text, calls, saved: await records.load(identityOf(call)) };
}

function recordsInMemory(): Records {
  const values = new Map<string, unknown>();
  const kv = { get: values.get.bind(values), put: values.set.bind(values) };
  return new Records(kv as unknown as SyncKvStorage);
}
