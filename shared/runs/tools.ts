import * as v from "valibot";
import { defineMask } from "../mask/define-mask.ts";
import { textOf } from "../mask/result.ts";
import type { ToolResult } from "../mask/result.ts";
import type { Call, Effect, Mask } from "../mask/types.ts";
import { fail } from "../util/errors.ts";
import { ask, ownOperation, pause } from "./operations.ts";
import { LOST, Run } from "./run.ts";
import type { Runs, View } from "./run.ts";

export const MAX_ANSWER = 10_000;

/** What makes a mask hand on a tool result that is rendered and cut to size already. */
export const RELAY = {
  relays: true,
  structured: false,
  budget: Number.MAX_SAFE_INTEGER,
  output: { check: (value: unknown) => ({ value }) },
  present: (output: unknown) => {
    const { content, structuredContent, _meta } = output as ToolResult;
    return { content, data: structuredContent, meta: _meta };
  },
} satisfies Partial<Mask>;

export function questionPrompt(handle: string, question: string): string {
  return `Run ${handle} has a question. Reply with answer_run, after asking the user if you do not know.\n\n${question}`;
}

/** Waits a while for the run's end or question, and otherwise gives its handle. */
export async function follow(run: Run, call: Call, waitMs: number): Promise<ToolResult> {
  const until = Date.now() + waitMs;
  for (let progress = 1; ; progress++) {
    const view = await run.view();
    call.connecting = view.result?._meta?.["toolmask/connection"] as Call["connecting"];
    const left = until - Date.now();
    if (view.state !== "working" || view.question || left <= 0) return shown(run.handle, view);
    call.progress?.({ progress, message: view.message });
    await pause(Math.min(progress * 100, 1000, left), call);
  }
}

function shown(handle: string, { state, result, question, message }: View): ToolResult {
  if (state === "failed") fail(LOST);
  if (result?.isError) fail(result.content.map(textOf).join(" "));
  if (result) return result;
  const text = question
    ? questionPrompt(handle, question.text)
    : `Run ${handle} is still working. Call get_run for its result; do not start it again. ${message ?? ""}`;
  return { content: [{ type: "text", text: text.trim() }] };
}

/** For clients without tasks. */
export function runTools(runs: Runs): Mask[] {
  const tool = <Entries extends v.ObjectEntries>(
    name: string,
    effect: Effect,
    description: string,
    entries: Entries,
    act: (run: Run, input: v.InferOutput<v.ObjectSchema<Entries, undefined>>) => Promise<void>,
  ): Mask => {
    const reach = ownOperation(name, effect, async (input: { run: string }, call) => {
      const run =
        (await Run.find(runs, call, input.run)) ??
        fail("There is no such run. Copy the id from the tool that started it.");
      await act(run, input as never);
      return follow(run, call, runs.waitMs);
    });
    const id = v.pipe(v.string(), v.description("The run's id"), v.trim(), v.maxLength(100));
    const mask = defineMask({
      name,
      version: "1.0.0",
      description,
      input: v.object({ ...(entries as object), run: id }),
      output: v.object({}),
      // Whatever it changes, repeating it is safe, so its failures need no warning of a write.
      uses: { reach: { ...reach, effect: "read" } as typeof reach },
    }).run(({ input, call }) => call.reach(input));
    return { ...mask, ...RELAY, effect };
  };
  const answer = v.pipe(v.string(), v.description("Your reply"), v.maxLength(MAX_ANSWER));
  const asks = runs.masks.some((mask) => mask.operations.includes(ask));
  const answering = tool(
    "answer_run",
    "write",
    "Replies to the question that a run asked.",
    { answer },
    async (run, input) => {
      if (!(await run.answer(input.answer))) fail("This run has no open question. Call get_run.");
    },
  );
  return [
    tool(
      "get_run",
      "read",
      "Waits for the result of a run that is still working.",
      {},
      async () => {},
    ),
    ...(asks ? [answering] : []),
    tool("cancel_run", "write", "Stops a run. What it has done stays done.", {}, (run) =>
      run.cancel(),
    ),
  ];
}
