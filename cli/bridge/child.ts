import type { ChildProcess } from "node:child_process";
import { existsSync } from "node:fs";
import type { JSONRPCMessage } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { redactText } from "../../shared/mask/redact.ts";
import { printable } from "../printable.ts";
import type { Launch } from "./launch.ts";
import { endTree, track } from "./processes.ts";

export interface Params {
  [name: string]: unknown;
  _meta?: { progressToken?: unknown };
}

export interface Answer {
  result?: unknown;
  error?: { code: number; message: string };
}

export interface Exchange {
  signal: AbortSignal;
  progress?: (params: Params) => void;
}

export interface Child {
  /** Rejects if the process ends first. */
  request(method: string, params: Params | undefined, exchange: Exchange): Promise<Answer>;
  notify(method: string, params?: Params): void;
  /** Settles once it takes no more requests, with the cause if nobody closed it. */
  ended: Promise<Error | undefined>;
  close(): Promise<void>;
}

interface Pending extends Exchange {
  resolve(answer: Answer): void;
  reject(error: Error): void;
}

const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const STDERR_KEPT = 16_000;
const STDERR_SHOWN = 2000;

/** Starts a stdio server. Requests get ids of its own, so callers' ids may collide. */
export async function startChild({ secrets, ...launch }: Launch): Promise<Child> {
  const { command, cwd } = launch;
  if (!existsSync(cwd)) throw new Error(`The folder to run "${command}" in is missing: ${cwd}`);
  const transport = new StdioClientTransport({
    ...launch,
    stderr: "pipe",
    maxBufferSize: MAX_MESSAGE_BYTES,
  });
  // A server may log what a set-up step sent it, so this is shown only after a crash.
  let stderr = "";
  transport.stderr!.on("data", (chunk: Buffer) => {
    stderr = (stderr + chunk.toString()).slice(-STDERR_KEPT);
  });
  const pending = new Map<unknown, Pending>();
  const send = (message: object): void =>
    void transport.send({ jsonrpc: "2.0", ...message } as JSONRPCMessage).catch(() => {});

  transport.onmessage = (message) => {
    const { id, method, params, result, error } = message as Answer & {
      id?: unknown;
      method?: string;
      params?: Params;
    };
    if (method === undefined) pending.get(id)?.resolve(error ? { error } : { result });
    else if (method === "notifications/progress")
      pending.get(params?.progressToken)?.progress?.(params!);
    else if (method === "ping") send({ id, result: {} });
    else if (id !== undefined) send({ id, error: { code: -32601, message: "Method not found" } });
  };
  await transport.start().catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== "ENOENT") throw new Error(`"${command}" could not be started`, { cause });
    throw new Error(
      `The command "${command}" is not in node_modules/.bin or on PATH. Install it, and keep its arguments in \`args\`.`,
    );
  });

  // The transport tells neither the exit code, nor of an exit while a grandchild holds the pipes.
  const spawned = (transport as unknown as { _process: ChildProcess })._process;
  const { promise: ended, resolve: settle } = Promise.withResolvers<Error | undefined>();
  let failure: Error | undefined;
  const end = (cause?: Error): void => {
    failure ??= cause ?? new Error("The session was closed.");
    settle(cause);
    for (const request of pending.values()) request.reject(failure);
  };
  const { release } = track(spawned.pid!);
  spawned.once("exit", (code, signal) => {
    release();
    // Its last output may still be on the way.
    setTimeout(() => {
      const said = printable(redactText(stderr, secrets).slice(-STDERR_SHOWN).trim());
      const how = signal ?? `exit code ${code}`;
      end(new Error(`"${command}" ended with ${how}.${said && ` It wrote:\n${said}`}`));
      for (const pipe of spawned.stdio) pipe?.destroy();
    }, 100);
  });

  let lastId = 0;
  let closed: Promise<void> | undefined;
  return {
    ended,
    notify: (method, params) => send({ method, params }),
    async request(method, params, exchange) {
      if (failure) throw failure;
      const id = ++lastId;
      const { promise, resolve, reject } = Promise.withResolvers<Answer>();
      const cancel = (): void => {
        send({ method: "notifications/cancelled", params: { requestId: id } });
        resolve({ error: { code: -32800, message: "The request was cancelled." } });
      };
      pending.set(id, { ...exchange, resolve, reject });
      const progress = exchange.progress && { _meta: { ...params?._meta, progressToken: id } };
      if (exchange.signal.aborted) cancel();
      else send({ id, method, params: { ...params, ...progress } });
      exchange.signal.addEventListener("abort", cancel);
      return promise.finally(() => {
        pending.delete(id);
        exchange.signal.removeEventListener("abort", cancel);
      });
    },
    async close() {
      end();
      const alive = spawned.exitCode === null && spawned.signalCode === null;
      if (alive) closed ??= endTree(spawned.pid!, () => transport.close());
      await closed;
    },
  };
}
