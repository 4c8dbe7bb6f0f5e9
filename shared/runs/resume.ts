import { startCall } from "../mask/call.ts";
import type { Env } from "../mask/setting.ts";
import type { Call, Guard, Mask, Slots } from "../mask/types.ts";
import type { Conversation } from "../policy/conversation.ts";
import { carried } from "../policy/taint.ts";
import { callTool } from "../server/call-tool.ts";
import type { ServerConfig } from "../server/config.ts";
import { excerpt } from "../util/redact.ts";
import { patientState } from "./patient-state.ts";
import { RunRecord } from "./record.ts";
import type { Start, Told } from "./record.ts";
import { Steps } from "./steps.ts";
import type { Engine } from "./steps.ts";

const MAX_PROGRESS = 1000;

/** Runs a long mask from its beginning, as the Workflow does after each restart or sleep. */
export async function resume(
  config: ServerConfig,
  env: Env,
  id: string,
  engine: Engine,
  waitUntil: Call["waitUntil"],
): Promise<void> {
  const { around = (_operation, _input, _call, run) => run() } = config.slots;
  const state = patientState(config.slots.state!);
  const slots: Slots = {
    ...config.slots,
    state,
    // It was approved before it started.
    approve: undefined,
    around: (operation, input, call, run) =>
      steps.operation(operation, input, () => around(operation, input, call, run)),
  };
  const record = new RunRecord({ env, slots }, id);
  const { about, end } = await record.status();
  if (end) return;
  const mask = config.byName.get(about!.tool);
  if (mask?.version !== about!.version)
    throw new Error(`${about!.tool} ${about!.version} is no longer served.`);

  const { args, caller, headers, meta, saved, cleared, base } = await record.get<Start>("start");
  const call = startCall({
    env,
    slots,
    caller,
    meta,
    base,
    waitUntil,
    headers: new Headers(headers),
  });
  const steps: Steps = new Steps(engine, record, call);
  const told = (): Told => ({ at: Date.now(), ...carried(call) });
  call.cleared = cleared;
  call.progress = ({ progress, total, message = `${progress} of ${total ?? "?"}` }) =>
    void record
      .update({ progress: { ...told(), message: excerpt(message, call.secrets, MAX_PROGRESS) } })
      .catch(() => {});
  if (mask.stateful) call.conversation = replayable(state.open(call), saved, steps);

  // Its own guards were passed before it started.
  const result = await callTool(
    config,
    { ...guardedOnce(mask, steps, call), guards: [] },
    args,
    call,
  );
  if (steps.interruption) throw steps.interruption;
  await engine.do("end", {}, async () => {
    await record.put("result", result);
    await record.update({ end: { ...told(), cancelled: steps.cancelled && !!result.isError } });
  });
}

/** A later pass sees the values that the first saw, and does not save over newer ones. */
function replayable(real: Conversation, saved: Start["saved"], steps: Steps): Conversation {
  return {
    ...real,
    load: async () => saved,
    save: (...args) => steps.once("save", args, () => real.save(...args)),
  };
}

/** A later pass must not count against a rate limit again, or be refused for what is done. */
function guardedOnce(mask: Mask, steps: Steps, call: Call): Mask {
  const guards = mask.guards?.map(
    (guard): Guard =>
      (args) =>
        steps.once(`guard ${mask.name}`, args.input, async () =>
          guard.withCall ? guard.withCall(call, mask) : guard(args),
        ),
  );
  const uses = Object.entries(mask.uses).map(
    ([name, use]) => [name, use.kind === "mask" ? guardedOnce(use, steps, call) : use] as const,
  );
  return { ...mask, guards, uses: Object.fromEntries(uses) };
}
