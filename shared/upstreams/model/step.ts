import type {
  JSONSchema7,
  LanguageModelV4,
  LanguageModelV4GenerateResult,
  LanguageModelV4Message,
} from "@ai-sdk/provider";
import type { Tool } from "../../mask/tool.ts";
import { countTokens } from "../../util/count-tokens.ts";
import { MaskError } from "../../util/errors.ts";
import { fetchError, statusError } from "../status.ts";

export type Message = LanguageModelV4Message;
type Said = Extract<Message, { role: "assistant" }>;

export interface ModelRequest {
  instructions?: string;
  messages: readonly Message[];
  tools?: readonly Pick<Tool, "name" | "description" | "inputSchema">[];
  /** Default: 4,096. */
  maxOutputTokens?: number;
}

export interface ToolCall {
  id: string;
  name: string;
  /** The parsed arguments, or their text if that is not JSON. */
  input: unknown;
}

/** One answer of a model, as JSON data. */
export interface ModelStep {
  text: string;
  calls: ToolCall[];
  /** To append to `messages`. It keeps the signatures that providers want back. */
  message: Message;
  finish: LanguageModelV4GenerateResult["finishReason"]["unified"];
  /** Estimated, if the provider reports none. */
  tokens: { input: number; output: number };
}

export const MAX_OUTPUT_TOKENS = 4096;

export function userMessage(text: string): Message {
  return { role: "user", content: [{ type: "text", text }] };
}

/** Answers the calls of one step. Providers want every call answered. */
export function toolMessage(
  answers: readonly { call: ToolCall; text: string; isError?: boolean }[],
): Message {
  return {
    role: "tool",
    content: answers.map(({ call, text, isError }) => ({
      type: "tool-result",
      toolCallId: call.id,
      toolName: call.name,
      output: { type: isError ? "error-text" : "text", value: text },
    })),
  };
}

export function jsonTokens(value: unknown): number {
  return countTokens(JSON.stringify(value));
}

/** One request, never retried. A failure is a `MaskError` with the provider's text in `detail` alone. */
export async function modelStep(
  model: LanguageModelV4,
  request: ModelRequest,
  signal?: AbortSignal,
): Promise<ModelStep> {
  const { instructions, messages, tools, maxOutputTokens = MAX_OUTPUT_TOKENS } = request;
  let result: LanguageModelV4GenerateResult;
  try {
    result = await model.doGenerate({
      prompt: instructions
        ? [{ role: "system", content: instructions }, ...messages]
        : [...messages],
      tools: tools?.map(({ name, description, inputSchema }) => ({
        type: "function",
        name,
        description,
        inputSchema: inputSchema as JSONSchema7,
        // OpenAI's strict mode would make every optional argument required.
        ...(model.provider.startsWith("openai") && { strict: false }),
      })),
      maxOutputTokens,
      // OpenAI keeps each response unless told not to.
      providerOptions: { openai: { store: false } },
      abortSignal: signal,
    });
  } catch (error) {
    throw providerError(error);
  }

  const step = { text: "", calls: [] as ToolCall[] };
  const content: Said["content"] = [];
  for (const part of result.content) {
    const providerOptions = part.providerMetadata;
    if (part.type === "text" && part.text) {
      step.text += part.text;
      content.push({ type: "text", text: part.text, providerOptions });
    } else if (part.type === "reasoning") {
      content.push({ type: "reasoning", text: part.text, providerOptions });
    } else if (part.type === "tool-call") {
      const { toolCallId, toolName } = part;
      const input = parseArguments(part.input);
      step.calls.push({ id: toolCallId, name: toolName, input });
      // Providers refuse a history whose arguments are no object.
      const sent = typeof input === "object" && input && !Array.isArray(input) ? input : {};
      content.push({ type: "tool-call", toolCallId, toolName, input: sent, providerOptions });
    }
  }
  return {
    ...step,
    message: { role: "assistant", content },
    finish: result.finishReason.unified,
    tokens: {
      input: result.usage.inputTokens.total || jsonTokens(request),
      output: result.usage.outputTokens.total || jsonTokens(content),
    },
  };
}

function parseArguments(text: string): unknown {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch {
    return text;
  }
}

function providerError(error: unknown): MaskError {
  if (error instanceof MaskError) return error;
  const {
    name,
    message,
    statusCode: status,
    responseHeaders,
    responseBody: text,
  } = error as Error & {
    statusCode?: number;
    responseBody?: string;
    responseHeaders?: Record<string, string>;
  };
  const detail = `The model failed: ${[status, name, message].filter(Boolean).join(" ")}`.slice(
    0,
    1000,
  );
  if (!status) {
    const unread = name.startsWith("AI_") && name !== "AI_APICallError";
    return unread ? new MaskError("response", { detail }) : fetchError("The model failed", error);
  }
  return statusError({ status, headers: new Headers(responseHeaders), text }, { detail }, "model");
}
