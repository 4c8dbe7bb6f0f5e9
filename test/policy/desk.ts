import { callMask, defineMask, fn, systemArg } from "toolmask";
import type { Mask, Operation } from "toolmask";
import { conversations } from "toolmask/state";
import * as v from "valibot";
import { memoryStore } from "../state/memory.ts";
import { keyed } from "../support/keyed.ts";

const tenant = systemArg({ header: "x-tenant-id", schema: v.optional(v.string()) });
const Ids = v.object({ id: v.optional(v.string()), other: v.optional(v.string()) });

/** A mask that calls each of `uses` in turn with its own arguments. */
export function tool(name: string, uses: Record<string, Operation<any> | Mask>, more = {}): Mask {
  const output = v.object({ text: v.optional(v.string()) });
  const base = { name, version: "1.0.0", description: "A tool.", input: Ids, output };
  return defineMask({ ...base, system: { tenant }, uses, ...more }).run(async ({ input, call }) => {
    let text: unknown;
    for (const use of Object.values<any>(call)) text = await use(input);
    return typeof text === "string" ? { text } : {};
  });
}

/** Operations of a help desk, which note each time that they run. */
export function desk() {
  const done: string[] = [];
  const operation = (name: string, effect: "read" | "write", labels: string[], more = {}) =>
    fn({
      name,
      effect,
      labels,
      run: ({ id }: { id?: string }) => void done.push(`${name} ${id}`),
      ...more,
    });
  const ticket = { realm: "desk", audience: ({ id }: { id?: string }) => `ticket ${id}` };
  return {
    done,
    ticket,
    operation,
    read: operation("read", "read", ["private", "untrusted"], ticket),
    reply: operation("reply", "write", ["egress"], ticket),
    close: operation("close", "write", []),
    payroll: operation("payroll", "read", ["private"]),
    publish: operation("publish", "write", ["egress"]),
  };
}

/** One conversation with a Worker in this process. */
export function chatWith(masks: Mask[], options = {}, env: any = {}) {
  env.CONVERSATIONS ??= memoryStore();
  const { call, records } = keyed({ masks, state: conversations(), ...options }, env);
  const headers = { "x-conversation-id": "chat" };
  return {
    records,
    store: env.CONVERSATIONS as ReturnType<typeof memoryStore>,
    call: (name: string, id?: string, more = {}) =>
      call(name, id === undefined ? {} : { id }, "host", { ...headers, ...more }),
  };
}

/** One conversation in host code, with a person who gives `answer` to every question. */
export function chatWithPerson(mode: "enforce" | "confirm", answer = true) {
  const asked: string[] = [];
  const options = {
    env: { CONVERSATIONS: memoryStore() },
    state: conversations(),
    taint: { mode },
    headers: { "x-conversation-id": "chat" },
    approve: (question: string) => (asked.push(question), answer),
  };
  const call = (mask: Mask, id?: string, other?: string) =>
    callMask(mask, { id, other }, options).then(
      () => "ok",
      ({ kind }) => kind as string,
    );
  return { asked, call, store: options.env.CONVERSATIONS };
}
