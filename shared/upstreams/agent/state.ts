import type { AudienceOptions } from "../../mask/audience.ts";
import type { Setting } from "../../mask/setting.ts";
import type { Label, Operation } from "../../mask/types.ts";
import type { ConnectionOptions } from "../connection.ts";
import type { Content } from "./content.ts";

/** It has one of `text`, `data` (base64) and `url`. */
export interface AgentFile {
  name: string;
  mediaType: string;
  description?: string;
  text?: string;
  data?: string;
  url?: string;
  /** Why its content cannot be read. */
  problem?: string;
}

export interface AgentState {
  id: string;
  status: "working" | "asking" | "done" | "failed";
  /** Its progress, question, final words or reason for failing. */
  text?: string;
  /** Tells a new question from one that was answered and still shows. */
  questionId?: string;
  files?: AgentFile[];
}

export interface Download {
  url: string;
  mediaType: string;
  maxBytes: number;
}

export type Agent = {
  start: Operation<{ text: string }, AgentState>;
  poll: Operation<{ id: string }, AgentState>;
  answer: Operation<{ id: string; text: string }>;
  cancel?: Operation<{ id: string }>;
  /** Gives a file's base64, or `{ text }`. Without it, files that have only a `url` are dropped. */
  download?: Operation<Download, string | Content>;
};

/** The same operation, with its input and output in other shapes. */
export function adapt<Input, RawInput, RawOutput, Output = RawOutput>(
  operation: Operation<RawInput, RawOutput>,
  toInput: (input: Input) => NoInfer<RawInput>,
  toOutput: (output: RawOutput) => Output = (output) => output as never,
): Operation<Input, Output> {
  const { audience } = operation;
  const of = audience?.of;
  return {
    ...operation,
    ...(typeof of === "function" && {
      audience: { ...audience!, of: (input, system) => of(toInput(input) as never, system) },
    }),
    invoke: async (input, call) => toOutput(await operation.invoke(toInput(input), call)),
  };
}

export interface A2aOptions extends ConnectionOptions {
  name: string;
  /** The JSON-RPC endpoint of an A2A 1.0 server, as its agent card gives it. */
  url: string | Setting;
  labels: readonly Label[];
  /** Who can see what the agent is sent and what it answers. */
  audience?: string;
  realm?: AudienceOptions["realm"];
  /** For one request. Default: 30,000. */
  timeoutMs?: number;
}
