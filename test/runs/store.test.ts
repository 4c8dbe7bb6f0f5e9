import { defineMask, fn, savedValue, secret, serve } from "toolmask";
import { ask, longRuns } from "toolmask/smart/durable";
import { conversations } from "toolmask/state";
import * as v from "valibot";
import { expect, test, vi } from "vitest";
import { resume } from "../../shared/runs/resume.ts";
import { memoryStore } from "../state/memory.ts";
import { keyEntry } from "../support/clients.ts";
import { handleIn } from "./support.ts";

const TOKEN = "token-0123456789";
const None = v.object({});
const base = { version: "1.0.0", description: "A test.", input: None, output: None };
const user = savedValue({ name: "user", schema: v.string(), missing: "Sign in first." });
const sent = vi.fn(async () => ({}));
const send = fn({ name: "send", effect: "write", labels: ["private"], run: sent });
const other = fn({
  name: "other",
  effect: "read",
  labels: [],
  env: { key: secret("TOKEN") },
  run: () => 1,
});
// Its progress has the secret where a cut would halve it.
const report = {
  ...other,
  invoke: async (_: unknown, call: any) =>
    call.progress({ progress: 1, message: `${"x".repeat(988)}${TOKEN}` }),
};
const masks = [
  defineMask({ ...base, name: "job", long: true, uses: { send }, saves: { user } }).run(
    async ({ call, save }) => {
      await call.send();
      save.user("ada");
      return {};
    },
  ),
  defineMask({ ...base, name: "who", system: { user } }).run(() => ({})),
  defineMask({ ...base, name: "chatty", long: true, uses: { report, ask } }).run(
    async ({ call }) => {
      await call.report({});
      await call.ask(`Is ${TOKEN} right?`);
      return {};
    },
  ),
];
const served = serve({
  masks,
  state: conversations(),
  runs: longRuns({ waitMs: 0 }),
  audit: () => {},
});

/** A Worker whose runs go on only when `run` is called. */
function world() {
  const store = memoryStore();
  const ids: string[] = [];
  const env = {
    TOKEN,
    CONVERSATIONS: store,
    RUNS: {
      create: async ({ id }: { id: string }) => ids.push(id),
      get: async () => ({ status: async () => ({ status: "running" }) }),
    },
    TOOLMASK_API_KEYS: [keyEntry("bot", "bot")],
  };
  const call = async (name: string, args = {}, session = "one"): Promise<string> => {
    const params = { name, arguments: args };
    const request = new Request("http://127.0.0.1/mcp", {
      method: "POST",
      headers: {
        authorization: "Bearer bot",
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        "mcp-session-id": session,
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
    });
    return ((await (await served.fetch(request, env)).json()) as any).result.content[0].text;
  };
  const run = (waitForEvent = async (): Promise<void> => {}) => {
    const engine = {
      do: (_: any, __: any, work: any) => work(),
      sleep: async () => {},
      waitForEvent,
    };
    return resume(served.toolmask, env, ids[0]!, engine, () => {});
  };
  return { store, call, run };
}

test.each([{ retryable: true }, { overloaded: true }])(
  "a run outlasts a store error with %j at any point, and writes once",
  async (flags) => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    let [failing, asked] = [0, 0];
    do {
      const { store, call, run } = world();
      const handle = handleIn(await call("job"));
      sent.mockClear();
      [failing, asked] = [failing + 1, 0];
      store.fail = () => {
        if (++asked === failing) throw Object.assign(new Error("It was reset."), flags);
      };
      const ended = vi.fn();
      void run().then(ended, ended);
      await vi.waitFor(
        async () => {
          await vi.advanceTimersByTimeAsync(500);
          expect(ended).toHaveBeenCalled();
        },
        { interval: 2, timeout: 5000 },
      );
      store.fail = () => {};
      expect([await call("get_run", { run: handle }), sent.mock.calls.length]).toEqual(["{}", 1]);
    } while (failing <= asked);
    vi.useRealTimers();
    expect(failing).toBeGreaterThan(8);
  },
);

test("a run saves to the chat that started it", async () => {
  const { call, run } = world();
  await call("job");
  await run();
  expect([await call("who"), await call("who", {}, "two")]).toEqual(["{}", "Sign in first."]);
});

test("a run stores no secret in its progress or its question", async () => {
  const { store, call, run } = world();
  const handle = handleIn(await call("chatty"));
  let [stored, question] = ["", ""];
  await run(async () => {
    stored = store.text();
    question = await call("get_run", { run: handle });
  });
  expect(question).toContain("Is [redacted] right?");
  expect(stored).toContain("x[redacted]");
  expect(stored).not.toContain("token-");
});
