import { startCall } from "../mask/call.ts";
import type { Mask } from "../mask/types.ts";
import { isClosed } from "./closed-tools.ts";
import { confirm } from "./confirm.ts";
import type { Tracking } from "./conversation.ts";
import { loadSaved, storeSaved } from "./saved.ts";
import { systemArgsOf } from "./system-args-of.ts";
import { outlook } from "./taint-prompts.ts";
import { runTracked, taintSoFar } from "./taint.ts";

/** The variables that a fixed audience of these masks may stand for. */
function variablesOf(masks: readonly Mask[]): ReturnType<Tracking["slots"]>["variables"] {
  const args = systemArgsOf(masks);
  // A `fn()` has no upstream, and may find its place in any of its variables. A model has no place.
  const loose = masks
    .flatMap((mask) => mask.operations)
    .filter(({ audience, generates }) => audience?.upstream.length === 0 && !generates)
    .flatMap((operation) => operation.needs.filter(({ kind }) => kind === "variable"));
  return [...new Set(args.filter((arg) => !arg.identity && !arg.saved)), ...loose];
}

export const tracking: Tracking = {
  slots: (masks) => ({
    load: loadSaved,
    approve: confirm,
    save: storeSaved,
    enter: runTracked,
    served: masks,
    variables: variablesOf(masks),
  }),
  outlook,
  async closed(source) {
    const taint = await taintSoFar(startCall(source));
    return (mask) => isClosed(source.slots.taint!, taint, mask);
  },
};
