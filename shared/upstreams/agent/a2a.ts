import * as v from "valibot";
import { requireLabels } from "../../mask/operation.ts";
import type { Effect, Operation } from "../../mask/types.ts";
import { MaskError } from "../../util/errors.ts";
import { http } from "../http/http.ts";
import { download } from "./download.ts";
import { adapt } from "./state.ts";
import type { A2aOptions, Agent, AgentFile, AgentState } from "./state.ts";

const text = v.optional(v.string());
const Part = v.object({
  text,
  raw: text,
  url: text,
  data: v.optional(v.unknown()),
  filename: text,
  mediaType: text,
});
const parts = v.optional(v.array(Part), []);
const Message = v.object({ messageId: text, parts });
const Task = v.object({
  id: v.string(),
  status: v.object({ state: v.string(), message: v.optional(Message) }),
  artifacts: v.optional(v.array(v.object({ name: text, description: text, parts })), []),
});
const Sent = v.union([v.object({ task: Task }), v.object({ message: Message })]);

const STATUS: Record<string, AgentState["status"]> = {
  TASK_STATE_SUBMITTED: "working",
  TASK_STATE_WORKING: "working",
  TASK_STATE_INPUT_REQUIRED: "asking",
  TASK_STATE_COMPLETED: "done",
};

type Part = v.InferOutput<typeof Part>;

function toFile(part: Part, name = "unnamed", description?: string): AgentFile {
  const isData = part.data !== undefined;
  const usual = isData ? "application/json" : part.text === undefined ? "" : "text/plain";
  return {
    name: part.filename || name,
    mediaType: part.mediaType || usual,
    description,
    text: isData ? JSON.stringify(part.data) : part.text,
    data: part.raw,
    url: part.url,
  };
}

/** A streamed artifact is text or bytes in many parts, which make one file. */
function toFiles(parts: Part[], name?: string, description?: string): AgentFile[] {
  const [first] = parts;
  const isPiece = (part: Part): boolean =>
    part.text !== undefined &&
    part.filename === first!.filename &&
    (!part.mediaType || part.mediaType === toFile(first!).mediaType);
  // Two unnamed images are two files, so bytes go on only under one name or with no type of their own.
  const isChunk = (part: Part): boolean =>
    part.raw !== undefined &&
    (part === first || (part.filename ? part.filename === first!.filename : !part.mediaType));
  let whole = parts;
  if (parts.length > 1 && parts.every(isPiece)) {
    whole = [{ ...first, text: parts.map((part) => part.text).join("") }];
  } else if (parts.length > 1 && parts.every(isChunk)) {
    whole = [{ ...first, raw: btoa(parts.map((part) => atob(part.raw!)).join("")) }];
  }
  return whole.map((part) => toFile(part, name, description));
}

function fromMessage({ parts }: v.InferOutput<typeof Message>): {
  text: string;
  files: AgentFile[];
} {
  return {
    text: parts.flatMap((part) => part.text ?? []).join("\n"),
    files: toFiles(parts.filter((part) => part.text === undefined)),
  };
}

function fromTask({ id, status, artifacts }: v.InferOutput<typeof Task>): AgentState {
  if (status.state === "TASK_STATE_AUTH_REQUIRED")
    throw new MaskError("config", { detail: "The agent asks for further credentials." });
  const said = fromMessage(status.message ?? { parts: [] });
  const files = artifacts.flatMap((one) => toFiles(one.parts, one.name, one.description));
  return {
    id,
    status: STATUS[status.state] ?? "failed",
    text: said.text,
    questionId: status.message?.messageId,
    files: [...files, ...said.files],
  };
}

export function a2aOperations(options: A2aOptions): Agent {
  const { name, url, labels, timeoutMs = 30_000 } = options;
  const reading = requireLabels(`agent ${name}`, labels).filter((label) => label !== "egress");
  const server = http({
    ...options,
    baseUrl: url,
    timeoutMs,
    // A failed poll is made up for by the next, and a run has few requests to spend.
    retries: 0,
    headers: { ...options.headers, "a2a-version": "1.0" },
    failed: ({ error }) => (error ? String((error as { code?: number }).code) : undefined),
  });
  const rpc = <Result extends v.GenericSchema>(
    method: string,
    effect: Effect,
    result: Result,
  ): Operation<object, v.InferOutput<Result>> => {
    const post = server.post("", {
      body: v.unknown(),
      response: v.object({ result }) as v.GenericSchema<unknown, { result: v.InferOutput<Result> }>,
      effect,
      labels: effect === "read" ? reading : labels,
    });
    const body = (params: object): { body: object } => ({
      body: { jsonrpc: "2.0", id: 1, method, params },
    });
    return { ...adapt(post, body, (answer) => answer.result), name: `${name} ${method}` };
  };
  const send = rpc("SendMessage", "write", Sent);
  const message = ({ id, text }: { id?: string; text: string }): object => ({
    message: { messageId: crypto.randomUUID(), taskId: id, role: "ROLE_USER", parts: [{ text }] },
    configuration: { returnImmediately: true, historyLength: 0 },
  });
  const byId = ({ id }: { id: string }): object => ({ id });
  return {
    start: adapt(send, message, (sent): AgentState =>
      "task" in sent
        ? fromTask(sent.task)
        : { id: "", status: "done", ...fromMessage(sent.message) },
    ),
    poll: adapt(rpc("GetTask", "read", Task), ({ id }) => ({ id, historyLength: 0 }), fromTask),
    answer: adapt(send, message, () => undefined),
    cancel: { ...adapt(rpc("CancelTask", "write", v.object({})), byId), idempotent: true },
    download: { ...download({ ...options, timeoutMs, labels: reading }), audience: send.audience },
  };
}
