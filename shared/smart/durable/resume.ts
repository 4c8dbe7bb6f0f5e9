import { startCall } from "../../mask/call.ts";
import type { Call, Env } from "../../mask/call.ts";
import type { Conversation } from "../../mask/conversation.ts";
import type { Guard, Mask } from "../../mask/mask.ts";
import { excerpt } from "../../mask/redact.ts";
import { callTool } from "../../server/call-tool.ts";
import type { Site } from "../../server/site.ts";
import { patientState } from "./patient-state.ts";
import { RunRecord } from "./record.ts";
import type { Start } from "./record.ts";
import { Steps } from "./steps.ts";
import type { Engine } from "./steps.ts";

const MAX_PROGRESS = 1000;

/** Runs a long mask from its beginning, as the Workflow does after each restart or sleep. */
export async function resume(
  site: Site,
  env: Env,
  id: string,
  engine: Engine,
  waitUntil: Call["waitUntil"],
): Promise<void> {
  const slots = { ...site.slots, state: patientState(site.slots.state!) };
  const record = new RunRecord({ env, slots }, id);
  const { about, end } = await record.status();
  if (end) return;
  const mask = site.byName.get(about!.tool);
  if (mask?.version !== about!.version)
    throw new Error(`${about!.tool} ${about!.version} is no longer served.`);

  const { args, caller, headers, meta, saved, cleared } = await record.get<Start>("start");
  const call = startCall({ env, slots, caller, meta, waitUntil, headers: new Headers(headers) });
  const steps = new Steps(engine, record, call);
  const told = (): { at: number; labels: string[] } => ({
    at: Date.now(),
    labels: Object.keys(call.seen ?? {}),
  });
  call.cleared = cleared;
  call.step = (operation, input, work) => steps.operation(operation, input, work);
  call.progress = ({ progress, total, message = `${progress} of ${total ?? "?"}` }) =>
    void record
      .update({ progress: { ...told(), message: excerpt(message, call.secrets, MAX_PROGRESS) } })
      .catch(() => {});
  if (mask.stateful) call.conversation = replayable(slots.state.open(call), saved, steps);

  // Its own guards were passed before it started.
  const result = await callTool(site, { ...guardedOnce(mask, steps), guards: [] }, args, call);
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
function guardedOnce(mask: Mask, steps: Steps): Mask {
  const guards = mask.guards?.map(
    (guard): Guard =>
      (args, context) =>
        steps.once(`guard ${mask.name}`, args.input, async () => guard(args, context)),
  );
  const uses = Object.entries(mask.uses).map(
    ([name, use]) => [name, use.kind === "mask" ? guardedOnce(use, steps) : use] as const,
  );
  return { ...mask, guards, uses: Object.fromEntries(uses) };
}
