import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import spawn from "cross-spawn";
import { redact } from "../../shared/tooling.ts";
import type { Launch } from "./launch.ts";
import { lineReader, messageIn } from "./messages.ts";
import type { Answer, Params } from "./messages.ts";
import { serverOutput } from "./output.ts";
import type { Output } from "./output.ts";
import { endTree, track } from "./processes.ts";

export interface Exchange {
  signal: AbortSignal;
  progress?: (params: Params) => void;
}

export interface Child {
  /** Rejects if the process ends first. */
  request(method: string, params: Params | undefined, exchange: Exchange): Promise<Answer>;
  notify(method: string, params?: Params): void;
  output: Output;
  /** Settles once it takes no more requests, with the cause if nobody closed it. */
  ended: Promise<Error | undefined>;
  close(): Promise<void>;
}

interface Pending extends Exchange {
  resolve(answer: Answer): void;
  reject(error: Error): void;
}

// Far above a server's own ids, so that a message of ours that it logs to stdout can be told apart.
const FIRST_ID = 1_000_000;

async function launchProcess(launch: Launch): Promise<ChildProcessWithoutNullStreams> {
  const { command, args, cwd } = launch;
  if (!existsSync(cwd)) throw new Error(`The folder to run "${command}" in is missing: ${cwd}`);
  const env = { ...getDefaultEnvironment(), ...launch.env };
  const spawned = spawn(command, args, { cwd, env, windowsHide: true });
  await once(spawned, "spawn").catch(({ code }: NodeJS.ErrnoException) => {
    if (code !== "ENOENT") throw new Error(`"${command}" could not be started: ${code}`);
    throw new Error(
      `The command "${command}" is not in node_modules/.bin or on PATH. Install it, and keep its arguments in \`args\`.`,
    );
  });
  // A broken pipe is followed by the exit, which tells more.
  for (const source of [spawned, spawned.stdin!]) source.on("error", () => {});
  return spawned as ChildProcessWithoutNullStreams;
}

/** Starts a stdio server. Requests get ids of its own, so callers' ids may collide. */
export async function startChild(launch: Launch): Promise<Child> {
  const { command, secrets } = launch;
  const spawned = await launchProcess(launch);
  const output = serverOutput(secrets);
  const pending = new Map<unknown, Pending>();
  const send = (message: object): void =>
    void spawned.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

  const { promise: ended, resolve: settle } = Promise.withResolvers<Error | undefined>();
  let failure: Error | undefined;
  const end = (cause?: Error): void => {
    failure ??= cause ?? new Error("The session was closed.");
    settle(cause);
    for (const request of pending.values()) request.reject(failure);
  };

  const receive = (line: string): void => {
    const message = messageIn(line);
    if (!message) return output.add(`${line}\n`);
    // A deployed Worker does not hold the server's secrets, so it could not remove them.
    const { id, method, params, result, error } = redact(message, secrets);
    if (method === undefined) pending.get(id)?.resolve(error ? { error } : { result });
    else if (method === "notifications/progress")
      pending.get(params?.progressToken)?.progress?.(params!);
    else if (id === undefined || pending.has(id)) return;
    else if (method === "ping") send({ id, result: {} });
    else send({ id, error: { code: -32601, message: "Method not found" } });
  };
  const read = lineReader(receive);
  spawned.stdout.setEncoding("utf8").on("data", (text: string) => {
    try {
      read(text);
    } catch (cause) {
      // Whose answer it was is unknown, so every waiting call is told.
      end(new Error(`"${command}" sent a message that cannot be read`, { cause }));
    }
  });
  spawned.stderr.setEncoding("utf8").on("data", (text: string) => output.add(text));

  const { release } = track(spawned.pid!);
  spawned.once("exit", (code, signal) => {
    release();
    // Its last output may still be on the way, and a grandchild may hold the pipes open.
    setTimeout(() => {
      end(new Error(`"${command}" ended with ${signal ?? `exit code ${code}`}.${output.quote()}`));
      for (const pipe of spawned.stdio) pipe?.destroy();
    }, 100);
  });

  let nextId = FIRST_ID;
  let closed: Promise<void> | undefined;
  return {
    ended,
    output,
    notify: (method, params) => send({ method, params }),
    async request(method, params, exchange) {
      if (failure) throw failure;
      const id = nextId++;
      const { promise, resolve, reject } = Promise.withResolvers<Answer>();
      const cancel = (): void => {
        send({ method: "notifications/cancelled", params: { requestId: id } });
        resolve({ error: { code: -32800, message: "The request was cancelled." } });
      };
      pending.set(id, { ...exchange, resolve, reject });
      output.hide(params?.arguments);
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
      if (alive) closed ??= endTree(spawned);
      await closed;
    },
  };
}
