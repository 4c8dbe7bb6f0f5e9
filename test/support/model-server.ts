import { startUpstream } from "./upstream.ts";
import type { Seen } from "./upstream.ts";

export const PROVIDERS = [
  "openai",
  "anthropic",
  "google",
  "workers-ai",
  "openai-compatible",
] as const;

/** A request, with what the four wire formats have in common. */
export interface Asked {
  wire: keyof typeof WIRES;
  model: string;
  key?: string;
  instructions: string;
  /** The text of each user message. */
  prompts: string[];
  /** The text of each tool result. */
  results: string[];
  tools: { name: string; description: string; schema: any }[];
  body: any;
}

export interface Reply {
  text?: string;
  /** An `input` that is a string goes out as it is, where the format carries arguments as text. */
  calls?: { name: string; input: unknown }[];
  /** Default: 100 in and 10 out. */
  tokens?: { input: number; output: number };
  /** Answers with an error, whose message is `text`. */
  status?: number;
  retryAfter?: number;
}

/** A list is played in order, and a request past its end gets a 400. */
export type Script = Reply[] | ((asked: Asked, index: number) => Reply | Promise<Reply>);

export const calls = (name: string, input: unknown = {}): Reply => ({ calls: [{ name, input }] });

type Full = {
  text?: string;
  calls: { id: string; name: string; input: unknown }[];
  tokens: { input: number; output: number };
};
type Read = Pick<Asked, "instructions" | "prompts" | "results" | "tools">;

const flat = (content: any): string =>
  typeof content === "string"
    ? content
    : (content ?? []).map((part: any) => part.text ?? "").join("");
const asText = (input: unknown) => (typeof input === "string" ? input : JSON.stringify(input));
const from = (messages: any[], ...roles: string[]) =>
  messages.filter(({ role }) => roles.includes(role)).map(({ content }) => flat(content));
const tool = (one: any) => ({
  name: one.name,
  description: one.description,
  schema: one.parameters ?? one.parametersJsonSchema ?? one.input_schema,
});

const WIRES = {
  chat: {
    path: /\/chat\/completions$/,
    read: ({ messages, tools = [] }: any): Read => ({
      instructions: from(messages, "system").join(""),
      prompts: from(messages, "user"),
      results: from(messages, "tool"),
      tools: tools.map((one: any) => tool(one.function)),
    }),
    write: ({ text, calls, tokens }: Full, model: string) => ({
      id: "chatcmpl-1",
      object: "chat.completion",
      created: 1,
      model,
      choices: [
        {
          index: 0,
          message: {
            role: "assistant",
            content: text ?? null,
            tool_calls: calls.map(({ id, name, input }) => ({
              id,
              type: "function",
              function: { name, arguments: asText(input) },
            })),
          },
          finish_reason: calls.length > 0 ? "tool_calls" : "stop",
        },
      ],
      usage: {
        prompt_tokens: tokens.input,
        completion_tokens: tokens.output,
        total_tokens: tokens.input + tokens.output,
      },
    }),
    error: (message: string) => ({
      error: { message, type: "api_error", param: null, code: null },
    }),
  },
  responses: {
    path: /\/responses$/,
    read: ({ input, tools = [] }: any): Read => ({
      instructions: from(input, "system", "developer").join(""),
      prompts: from(input, "user"),
      results: input
        .filter(({ type }: any) => type === "function_call_output")
        .map(({ output }: any) => flat(output)),
      tools: tools.map(tool),
    }),
    write: ({ text, calls, tokens }: Full, model: string) => ({
      id: "resp_1",
      object: "response",
      created_at: 1,
      status: "completed",
      model,
      output: [
        ...(text
          ? [
              {
                type: "message",
                id: "msg_1",
                role: "assistant",
                status: "completed",
                content: [{ type: "output_text", text, annotations: [] }],
              },
            ]
          : []),
        ...calls.map(({ id, name, input }) => ({
          type: "function_call",
          id: `fc_${id}`,
          call_id: id,
          name,
          arguments: asText(input),
          status: "completed",
        })),
      ],
      usage: {
        input_tokens: tokens.input,
        output_tokens: tokens.output,
        total_tokens: tokens.input + tokens.output,
      },
    }),
    error: (message: string) => ({
      error: { message, type: "api_error", param: null, code: null },
    }),
  },
  messages: {
    path: /\/messages$/,
    read: ({ system, messages, tools = [] }: any): Read => ({
      instructions: flat(system),
      prompts: from(messages, "user").filter(Boolean),
      results: messages
        .flatMap(({ content }: any) => content)
        .filter(({ type }: any) => type === "tool_result")
        .map(({ content }: any) => flat(content)),
      tools: tools.map(tool),
    }),
    write: ({ text, calls, tokens }: Full, model: string) => ({
      id: "msg_1",
      type: "message",
      role: "assistant",
      model,
      content: [
        ...(text ? [{ type: "text", text }] : []),
        ...calls.map((call) => ({ type: "tool_use", ...call })),
      ],
      stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
      stop_sequence: null,
      usage: { input_tokens: tokens.input, output_tokens: tokens.output },
    }),
    error: (message: string) => ({ type: "error", error: { type: "api_error", message } }),
  },
  gemini: {
    path: /\/models\/(.+):generateContent$/,
    read: ({ systemInstruction, contents, tools = [] }: any): Read => ({
      instructions: flat(systemInstruction?.parts),
      prompts: contents
        .filter(({ role }: any) => role === "user")
        .map(({ parts }: any) => flat(parts))
        .filter(Boolean),
      results: contents
        .flatMap(({ parts }: any) => parts)
        .filter((part: any) => part.functionResponse)
        .map(
          ({ functionResponse: { response } }: any) =>
            response.content ?? response.output ?? response.error,
        ),
      tools: tools.flatMap((one: any) => one.functionDeclarations).map(tool),
    }),
    write: ({ text, calls, tokens }: Full, model: string) => ({
      candidates: [
        {
          content: {
            role: "model",
            parts: [
              ...(text ? [{ text }] : []),
              ...calls.map(({ id, name, input }) => ({
                functionCall: { name, args: input },
                thoughtSignature: `signed_${id}`,
              })),
            ],
          },
          finishReason: "STOP",
        },
      ],
      usageMetadata: {
        promptTokenCount: tokens.input,
        candidatesTokenCount: tokens.output,
        totalTokenCount: tokens.input + tokens.output,
      },
      modelVersion: model,
    }),
    error: (message: string, code: number) => ({ error: { code, message, status: "UNKNOWN" } }),
  },
};

function read({ url, headers, body: text }: Seen): Asked {
  const wire = (Object.keys(WIRES) as Asked["wire"][]).find((name) => WIRES[name].path.test(url))!;
  const body = JSON.parse(text);
  const key =
    headers["x-api-key"] ??
    headers["x-goog-api-key"] ??
    headers.authorization?.replace("Bearer ", "");
  const model = body.model ?? WIRES[wire].path.exec(url)![1];
  return { wire, model, key: key as string | undefined, body, ...WIRES[wire].read(body) };
}

/** A scripted model on loopback. It answers each provider in its own wire format, at one base URL. */
export async function startModelServer(first: Script = []) {
  let script = first;
  let ids = 0;
  const requests: Asked[] = [];
  const server = await startUpstream(async (seen, response) => {
    const asked = read(seen);
    const index = requests.push(asked) - 1;
    const reply = (Array.isArray(script) ? script[index] : await script(asked, index)) ?? {
      status: 400,
      text: "The script has ended.",
    };
    const wire = WIRES[asked.wire];
    if (reply.status) {
      response.statusCode = reply.status;
      if (reply.retryAfter !== undefined) response.setHeader("retry-after", reply.retryAfter);
      return wire.error(reply.text ?? "Failed.", reply.status);
    }
    const made = (reply.calls ?? []).map((call) => ({ id: `call_${++ids}`, ...call }));
    return wire.write(
      { text: reply.text, calls: made, tokens: reply.tokens ?? { input: 100, output: 10 } },
      asked.model,
    );
  });
  const url = `${server.url}/v1`;
  return {
    url,
    requests,
    /** Swaps the script and forgets the requests. */
    play: (next: Script) => {
      script = next;
      requests.length = 0;
    },
    /** The settings that point `model()` here. */
    vars: (provider: (typeof PROVIDERS)[number] = "openai-compatible") => ({
      MODEL: `${provider}:scripted`,
      MODEL_URL: url,
      MODEL_KEY: "scripted-model-key-0123456789",
    }),
    close: server.close,
  };
}

export type ModelServer = Awaited<ReturnType<typeof startModelServer>>;
