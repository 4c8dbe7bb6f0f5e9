import { fail, fn } from "toolmask";
import { conversations } from "toolmask/state";
import { expect, test } from "vitest";
import { runCall } from "../../shared/mask/pipeline.ts";
import { hostCall } from "../../shared/server/call-mask.ts";
import { memoryStore } from "../state/memory.ts";
import { tool } from "./desk.ts";

/** Starts a call whose store answers only when the test says so. `events` is all that happens. */
async function held(effect: "read" | "write", labels: string[], ending = (): unknown => "data") {
  const events: string[] = [];
  const store = memoryStore();
  const [asked, gate] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const CONVERSATIONS = {
    ...store,
    get: (name: string) => ({
      async fetch(url: string, init: { body: string }) {
        asked.resolve();
        await gate.promise;
        const response = await store.get(name).fetch(url, init);
        events.push("stored");
        return response;
      },
    }),
  };
  const use = fn({
    name: "upstream",
    effect,
    labels,
    progress: true,
    run(_: unknown, { progress }) {
      events.push("upstream");
      progress({ progress: 1, message: "data" });
      return ending();
    },
  });
  const mask = tool("read", { use });
  const headers = { "x-conversation-id": "chat" };
  const call = hostCall(mask, { state: conversations(), env: { CONVERSATIONS }, headers });
  call.progress = () => void events.push("progress");
  const ended = runCall(mask, {}, call).then(
    () => events.push("result"),
    ({ kind }) => events.push(kind),
  );
  await asked.promise;
  // All else is in memory, so by the next turn of the event loop it has gone as far as it can.
  await new Promise(setImmediate);
  return { events, gate, ended };
}

test.each([
  ["result", () => "data"],
  ["failed", () => fail("data")],
])("a read runs while its labels are stored, and its %s waits for them", async (last, ending) => {
  const { events, gate, ended } = await held("read", ["private"], ending);
  expect(events).toEqual(["upstream"]);
  gate.resolve();
  await ended;
  expect(events).toEqual(["upstream", "stored", "progress", last]);
});

test.each([() => "data", () => fail("data")])(
  "nothing of a read is released if its labels cannot be stored",
  async (ending) => {
    const { events, gate, ended } = await held("read", ["private"], ending);
    gate.reject(new Error("The disk is gone."));
    await ended;
    await new Promise(setImmediate);
    expect(events).toEqual(["upstream", "state"]);
  },
);

test.each([
  ["read", "egress"],
  ["write", "egress"],
  ["write", "private"],
] as const)("a %s labelled %s waits for the store", async (effect, label) => {
  const { events, gate, ended } = await held(effect, [label]);
  expect(events).toEqual([]);
  gate.resolve();
  await ended;
  expect(events).toEqual(["stored", "upstream", "progress", "result"]);
});
