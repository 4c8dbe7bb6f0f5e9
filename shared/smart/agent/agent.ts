import type { Call } from "../../mask/call.ts";
import { invalid } from "../../mask/errors.ts";
import type { Operation } from "../../mask/operation.ts";
import { excerpt } from "../../mask/redact.ts";
import { a2aOperations } from "./a2a.ts";
import type { A2aOptions } from "./a2a.ts";
import type { Agent, AgentState } from "./state.ts";

const MAX_PROGRESS = 200;

/** Another agent, reached by A2A or by any operations that `adapt()` has fitted. */
export function agent(options: A2aOptions | Agent): Agent {
  const operations = "start" in options ? options : a2aOperations(options);
  for (const name of ["start", "poll", "answer"] as const) {
    if (operations[name]?.kind !== "operation")
      invalid("agent", `set \`url\` for A2A, or else make \`${name}\` with adapt().`);
  }
  const { poll, cancel } = operations;
  const invoke = async (task: { id: string }, call: Call): Promise<AgentState> => {
    const state = await poll.invoke(task, call);
    if (state.status === "working" && state.text)
      call.progress?.({
        progress: Date.now(),
        message: excerpt(state.text, call.secrets, MAX_PROGRESS),
      });
    // A long run stores each poll, and files count only at the end.
    return state.status === "done" ? state : { ...state, files: [] };
  };
  // It sends only the agent's own id and gives nothing back, so taint must not keep a task running.
  const stop: Operation<{ id: string }> | undefined = cancel && {
    ...cancel,
    labels: [],
    cleansUp: true,
    invoke: (task, call) => cancel.invoke(task, call).then(() => undefined),
  };
  return {
    ...operations,
    poll: { ...poll, invoke, reportsProgress: true },
    ...(stop && { cancel: stop }),
  };
}
