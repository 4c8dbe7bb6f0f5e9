import type { Call, Operation } from "../../mask/types.ts";
import { invalid, toMaskError } from "../../util/errors.ts";
import { excerpt } from "../../util/redact.ts";
import { a2aOperations } from "./a2a.ts";
import { decode } from "./content.ts";
import type { A2aOptions, Agent, AgentFile, AgentState } from "./state.ts";

const MAX_PROGRESS = 200;

async function decodeFile({ data, ...file }: AgentFile, call: Call): Promise<AgentFile> {
  if (data === undefined || file.text !== undefined) return file;
  try {
    return { ...file, ...(await decode(data, file.mediaType, call.secrets)) };
  } catch (error) {
    return { ...file, problem: toMaskError(error).message };
  }
}

/** A long run stores each state, and files count only at the end. */
async function withFiles(state: AgentState, call: Call): Promise<AgentState> {
  const files = (state.status === "done" && state.files) || [];
  return { ...state, files: await Promise.all(files.map((file) => decodeFile(file, call))) };
}

function decoding(download: NonNullable<Agent["download"]>): Agent["download"] {
  return {
    ...download,
    async invoke(input, call) {
      const got = await download.invoke(input, call);
      const { text, data } = typeof got === "string" ? { text: undefined, data: got } : got;
      return data === undefined ? { text } : decode(data, input.mediaType, call.secrets);
    },
  };
}

/** Another agent, reached by A2A or by any operations that `adapt()` has fitted. */
export function agent(options: A2aOptions | Agent): Agent {
  const operations = "start" in options ? options : a2aOperations(options);
  for (const name of ["start", "poll", "answer"] as const) {
    if (operations[name]?.kind !== "operation")
      invalid("agent", `set \`url\` for A2A, or else make \`${name}\` with adapt().`);
  }
  const { start, poll, cancel, download } = operations;
  const invoke = async (task: { id: string }, call: Call): Promise<AgentState> => {
    const state = await poll.invoke(task, call);
    if (state.status === "working" && state.text)
      call.progress?.({
        progress: Date.now(),
        message: excerpt(state.text, call.secrets, MAX_PROGRESS),
      });
    return withFiles(state, call);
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
    start: {
      ...start,
      invoke: async (task, call) => withFiles(await start.invoke(task, call), call),
    },
    poll: { ...poll, invoke, reportsProgress: true },
    ...(stop && { cancel: stop }),
    ...(download && { download: decoding(download) }),
  };
}
