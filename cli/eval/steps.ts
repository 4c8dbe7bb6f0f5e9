import { load, mismatch } from "../../shared/tooling.ts";
import type { Judge, Pack, Step } from "../../shared/tooling.ts";
import { link } from "./target.ts";
import type { Link } from "./target.ts";
import { notAllowed, readCall, runCall } from "./tools.ts";
import type { Toolbox } from "./tools.ts";
import { outputMismatch } from "./trial.ts";
import { send } from "./upstream.ts";
import type { Upstream } from "./upstream.ts";

const { fit } = await load.packCheck();

/** How steps reach the upstream. It is the same whichever tools the model has. */
export interface Access {
  pack: Pack;
  own: Toolbox;
  upstream?: Upstream;
  judge: Judge;
}

async function stepMismatch(
  step: Step,
  server: Link,
  { own, upstream, judge }: Access,
): Promise<string | undefined> {
  if ("call" in step) {
    const schema = own.tools.find(({ name }) => name === step.call)!.inputSchema;
    const call = { id: "", name: step.call, input: fit(step.arguments, schema).value };
    const reply = await runCall(readCall(call, own), own, server);
    if (!reply) throw new Error(notAllowed(step.call, own));
    return outputMismatch(step, reply, judge);
  }
  const { status, text } = await send(step, upstream!);
  if (!step.status && status >= 300) return `HTTP ${status}. ${text.slice(0, 300)}`;
  return (
    (step.status && (await mismatch("the status", step.status, status, judge))) ??
    outputMismatch(step, { text, failed: false }, judge)
  );
}

/**
 * Runs steps in order, and says why the first one that fails does. They have a conversation of
 * their own, so that they neither taint the model's nor are refused for what it has seen.
 */
export async function runSteps(
  steps: Step[] | undefined,
  access: Access,
): Promise<string | undefined> {
  const server = link(access.own.target, access.pack);
  try {
    for (const step of steps ?? []) {
      const reason = await stepMismatch(step, server, access);
      if (reason) return `${"call" in step ? step.call : step.request}: ${reason}`;
    }
    return undefined;
  } finally {
    await server.close();
  }
}
