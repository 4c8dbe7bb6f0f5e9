import { randomUUID } from "node:crypto";
import { explain } from "../explain.ts";
import { startChild } from "./child.ts";
import type { Child, Exchange } from "./child.ts";
import type { Launch } from "./launch.ts";
import type { Answer, Params } from "./messages.ts";

export interface SessionsOptions {
  /** Called for each process, so a setting that is missing fails only the calls that need it. */
  launch: () => Launch;
  /** One process per MCP session. Otherwise all callers share one. */
  stateful: boolean;
  idleMs: number;
  maxSessions: number;
  log: (line: string) => void;
}

export interface Session {
  id: string;
  /** The server's answer to `initialize`. */
  greeting: Answer;
  /** What cancels each request in flight, by the caller's id. */
  calls: Map<unknown, AbortController>;
  request: Child["request"];
  notify: Child["notify"];
  close: Child["close"];
}

export interface Sessions {
  find(id: string): Session | undefined;
  /** Nothing when there are `maxSessions` already. */
  open(params: Params | undefined, signal: AbortSignal): Promise<Session> | undefined;
  shared(): Promise<Session>;
  close(): Promise<void>;
}

const START_MS = 120_000;
const HELLO = { protocolVersion: "2025-11-25", clientInfo: { name: "toolmask", version: "1.0.0" } };

export function createSessions(options: SessionsOptions): Sessions {
  const sessions = new Map<string, Session>();
  const children = new Set<Promise<Child>>();
  let shared: Promise<Session> | undefined;

  async function start(params: Params | undefined, signal: AbortSignal): Promise<Session> {
    const starting = startChild(options.launch());
    children.add(starting);
    const child = await starting.catch((error: unknown) => {
      children.delete(starting);
      throw error;
    });
    const id = randomUUID();
    let timer: NodeJS.Timeout | undefined;
    let busy = 0;
    void child.ended.then(async (cause) => {
      clearTimeout(timer);
      if (sessions.delete(id)) {
        shared = undefined;
        if (cause) options.log(explain(cause));
      }
      await child.close();
      children.delete(starting);
    });

    async function request(
      method: string,
      sent: Params | undefined,
      how: Exchange,
    ): Promise<Answer> {
      busy++;
      clearTimeout(timer);
      try {
        return await child.request(method, sent, how);
      } finally {
        if (--busy === 0) timer = setTimeout(() => void child.close(), options.idleMs).unref();
      }
    }

    const limit = AbortSignal.timeout(START_MS);
    // No request of the server reaches the caller, so it is offered no capability.
    const hello = { ...params, capabilities: {} };
    const greeting = await request("initialize", hello, {
      signal: AbortSignal.any([signal, limit]),
    });
    if (greeting.error) {
      void child.close();
      const cause = limit.aborted || signal.aborted ? "no answer in time" : greeting.error.message;
      throw new Error(
        `The server did not initialize: ${JSON.stringify(cause)}.${child.output.quote()}`,
      );
    }
    child.notify("notifications/initialized");
    const session = { ...child, id, greeting, request, calls: new Map() };
    sessions.set(id, session);
    return session;
  }

  let opening = 0;
  return {
    find: (id) => sessions.get(id),
    open(params, signal) {
      if (sessions.size + opening >= options.maxSessions) return undefined;
      opening++;
      return start(params, signal).finally(() => opening--);
    },
    shared: () =>
      (shared ??= start(HELLO, new AbortController().signal).catch((error: unknown) => {
        shared = undefined;
        throw error;
      })),
    async close() {
      await Promise.allSettled([...children].map(async (child) => (await child).close()));
    },
  };
}
