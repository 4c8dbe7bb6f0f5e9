import { binding } from "../mask/setting.ts";
import type { Mask } from "../mask/types.ts";
import { callTool } from "../server/call-tool.ts";
import type { RunsSlot, ServeOptions } from "../server/config.ts";
import { loadSdk } from "../server/sdk/load.ts";
import { invalid } from "../util/errors.ts";
import { Run } from "./run.ts";
import type { Runs } from "./run.ts";
import { takesTasks, taskServer, toTask } from "./tasks.ts";
import { follow, RELAY, runTools } from "./tools.ts";

export interface LongRunOptions {
  /** The binding of the Worker's Workflow. Default: "RUNS". */
  binding?: string;
  /** How long a client without tasks is kept waiting before it gets a handle. Default: 25,000. */
  waitMs?: number;
}

/** Runs the masks that are `long` in a Workflow. */
export function longRuns(options: LongRunOptions = {}): (served: ServeOptions) => RunsSlot {
  const { waitMs = 25_000 } = options;
  if (!(waitMs >= 0)) invalid("longRuns", "`waitMs` must be a number of milliseconds.");
  return ({ masks, state }) => {
    if (!state) invalid("serve", '`runs` needs `state: conversations()`, from "toolmask/state".');
    for (const { name, long, operations } of masks) {
      const exchanging = long && operations.find(({ route }) => route?.auth?.asCaller);
      if (exchanging)
        invalid(
          "serve",
          `${name} is long, and its upstream ${exchanging.upstream} uses tokenExchange(). A long run does not keep the caller's token, so use another credential, such as clientCredentials().`,
        );
    }
    const runs: Runs = { workflow: binding(options.binding ?? "RUNS"), masks, waitMs };
    return {
      needs: [runs.workflow],
      masks: runTools(runs),
      server: (...args) => taskServer(runs, ...args),
      async call(config, mask, args, call) {
        const sdk = await loadSdk();
        let task: object | undefined;
        // The pipeline checks the call as it would any other, and then this stands in for `run`.
        const run: Mask["run"] = async () => {
          const started = await Run.start(runs, call, mask, args);
          if (!takesTasks(sdk, call)) return follow(started, call, waitMs);
          const now = Date.now();
          task = toTask(
            sdk,
            started.handle,
            { state: "working", createdAt: now, updatedAt: now },
            call,
          );
          return { content: [] };
        };
        const result = await callTool(config, { ...mask, ...RELAY, run }, args, call);
        return task ? { ...result, ...task, resultType: "task" } : result;
      },
    };
  };
}
