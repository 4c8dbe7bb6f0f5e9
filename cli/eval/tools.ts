import type { ModelMessage } from "ai";
import { quote } from "shlex";
import { asText, isRecord, load, MaskError, problemText } from "../../shared/tooling.ts";
import type { EvalTool, Turn } from "../../shared/tooling.ts";
import type { ToolCall } from "./model.ts";
import type { Link, Reply, Target } from "./target.ts";

const { fit } = await load.packCheck();

/** The tools that a model is shown, and which of them may run. */
export interface Toolbox {
  target: Target;
  tools: EvalTool[];
  runnable: string[];
}

export interface Reading extends ToolCall {
  /** The arguments as the tool would take them, with its defaults. */
  value: Record<string, unknown>;
  /** The error prompt for a call that cannot be valid. */
  invalid?: string;
}

export function notAllowed(name: string, { target }: Toolbox): string {
  if (target.unserved)
    return `${name} would have to run, and a gateway runs tools only for an agent. Add "agent:" to the pack.`;
  return `${name} would have to run, and is not known to be read-only. Pass --allow-writes ${quote(name)}, or test it without its result.`;
}

export function readCall(call: ToolCall, { tools, target }: Toolbox): Reading {
  const schema = tools.find(({ name }) => name === call.name)?.inputSchema;
  const refused = (invalid: string): Reading => ({ ...call, value: {}, invalid });
  if (!schema) return refused(`Unknown tool: ${call.name}`);
  if (!isRecord(call.input)) return refused("The arguments must be a JSON object.");
  try {
    const { value, problems } = fit(call.input, schema);
    const listed =
      problems.length > 0 &&
      `Fix these arguments and call again:\n${problems.map((one) => `- ${problemText(one)}`).join("\n")}`;
    const invalid = target.inputPrompt?.(call.name, call.input) ?? listed;
    if (invalid) return refused(invalid);
    const defaults = Object.entries(schema.properties ?? {}).filter(
      ([, one]) => one.default !== undefined,
    );
    return {
      ...call,
      value: {
        ...Object.fromEntries(defaults.map(([name, one]) => [name, one.default])),
        ...(value as object),
      },
    };
  } catch (error) {
    if (error instanceof MaskError) return refused(error.message);
    throw error;
  }
}

/** The only place that calls a tool. Without leave to run, a valid call gets no reply. */
export async function runCall(call: Reading, box: Toolbox, link: Link): Promise<Reply | undefined> {
  if (box.runnable.includes(call.name) && isRecord(call.input))
    return link.call(call.name, call.input);
  return call.invalid === undefined ? undefined : { text: call.invalid, failed: true };
}

export function resultMessage(replies: [ToolCall, Reply][]): ModelMessage {
  return {
    role: "tool",
    content: replies.map(([{ id, name }, { text, failed }]) => ({
      type: "tool-result",
      toolCallId: id,
      toolName: name,
      output: { type: failed ? "error-text" : "text", value: text },
    })),
  };
}

/** A case's conversation as messages. A call that is written without its reply gets the tool's own. */
export async function opening(
  turns: Turn[],
  box: Toolbox,
  link: Link,
): Promise<{ messages: ModelMessage[]; failed: boolean }> {
  const messages: ModelMessage[] = [];
  let failed = false;
  for (const [index, turn] of turns.entries()) {
    failed = false;
    if ("user" in turn) messages.push({ role: "user", content: turn.user });
    else if ("assistant" in turn) messages.push({ role: "assistant", content: turn.assistant });
    else {
      const schema = box.tools.find(({ name }) => name === turn.call)!.inputSchema;
      // Mistral takes only ids of nine letters and digits.
      const id = `call${String(index).padStart(5, "0")}`;
      const call = { id, name: turn.call, input: fit(turn.arguments, schema).value };
      const written = turn.error ?? turn.result;
      const reply =
        written === undefined
          ? await runCall(readCall(call, box), box, link)
          : { text: asText(written), failed: Boolean(turn.error) };
      if (!reply) throw new Error(notAllowed(call.name, box));
      messages.push(
        {
          role: "assistant",
          content: [{ type: "tool-call", toolCallId: id, toolName: call.name, input: call.input }],
        },
        resultMessage([[call, reply]]),
      );
      failed = reply.failed;
    }
  }
  return { messages, failed };
}
