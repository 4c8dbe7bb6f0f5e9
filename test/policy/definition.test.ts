import { callMask, defineMask, narrow, savedValue, serve } from "toolmask";
import { conversations } from "toolmask/state";
import * as v from "valibot";
import { expect, test, vi } from "vitest";
import { admin, chain, pay, secrets, send, web, who } from "./fixture/masks.ts";

const state = conversations();
const saved = { name: "a", schema: v.string(), missing: "No." };

test.each<[string, () => unknown]>([
  ["private, untrusted and egress together", () => serve({ masks: [secrets, web, send] })],
  ["pay keeps state", () => serve({ masks: [pay] })],
  ["outer keeps state", () => serve({ masks: [chain("outer", { who })] })],
  ["`taint` is tracked in the conversation", () => serve({ masks: [send], taint: {} })],
  ["`taint.mode` must be", () => serve({ masks: [], state, taint: { mode: "off" as never } })],
  [
    "`taint.rules` must look like",
    () => serve({ masks: [], state, taint: { rules: [{ after: [], forbid: "egress" }] } }),
  ],
  ["must `confirm` too", () => chain("outer", { pay })],
  ["must be the reason", () => chain("outer", { send }, { drop: { egress: " " } })],
  ["which nothing in `uses` has", () => chain("outer", { web }, { drop: { egress: "Why." } })],
  ["a scope must be", () => chain("outer", {}, { scopes: ["two words"] })],
  ["`keepMs` must be", () => savedValue({ ...saved, keepMs: NaN })],
  ["set `name`, and `missing`", () => savedValue({ ...saved, missing: "" })],
  ["must be positive", () => conversations({ idleMs: 0 })],
])("construction fails: %s", (message, build) => expect(build).toThrow(message));

test("a direct call checks the scopes of inner masks before anything runs", async () => {
  const caller = { id: "a", scopes: [], claims: {}, host: false };
  await expect(callMask(chain("outer", { web, admin }), {}, { caller })).rejects.toMatchObject({
    kind: "forbidden",
  });
});

test("a direct call cannot hold all three labels untracked", async () => {
  await expect(callMask(chain("outer", { secrets, web, send }), {})).rejects.toThrow("together");
});

test("a direct call runs only when `approve` says true, having shown values that JSON hides", async () => {
  const run = vi.fn(() => ({}));
  const mask = defineMask({
    name: "tag",
    version: "1.0.0",
    description: "Tags.",
    input: v.object({
      tags: v.pipe(
        v.array(v.string()),
        v.transform((tags) => new Set(tags)),
      ),
    }),
    output: v.object({}),
    confirm: "Tag?",
  }).run(run);
  const input = { tags: ["red"] };
  await expect(callMask(mask, input, { state })).rejects.toThrow("cannot ask");
  await expect(callMask(mask, input, { state, approve: () => false })).rejects.toThrow(
    "did not approve",
  );
  expect(run).not.toHaveBeenCalled();
  await callMask(mask, input, { state, approve: (question) => question.includes('"red"') });
  expect(run).toHaveBeenCalledOnce();
});

test("nobody is asked about a call that the base of a narrowed mask will refuse", async () => {
  const small = defineMask({
    name: "small",
    version: "1.0.0",
    description: "Pays.",
    input: v.object({ amount: v.number() }),
    output: v.object({}),
    guards: [({ input }) => (input.amount > 500 ? "Too much." : undefined)],
  }).run(() => ({}));
  const renamed = narrow(small, { arguments: { amount: { name: "sum" } } });
  const asking = narrow(renamed, { confirm: "Pay?" });
  const reworded = narrow(asking, { errors: { refused: "Ask finance." } });
  const approve = vi.fn(() => true);
  await expect(callMask(asking, { sum: 900 }, { state, approve })).rejects.toThrow("Too much.");
  await expect(callMask(reworded, { sum: 900 }, { state, approve })).rejects.toThrow("finance");
  expect(approve).not.toHaveBeenCalled();
  await callMask(asking, { sum: 5 }, { state, approve });
  const parts = { tool: "small", prompt: "Pay?", arguments: '{\n  "sum": 5\n}' };
  expect(approve.mock.calls).toMatchObject([[`Pay?\n\nsmall ${parts.arguments}`, parts]]);
});

test("host code may hand over a saved value", async () => {
  expect(await callMask(who, {}, { state, system: { user: "u-1" } })).toEqual({ user: "u-1" });
});
