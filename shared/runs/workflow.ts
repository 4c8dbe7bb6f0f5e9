// @ts-expect-error Its types come only with Cloudflare's globals, which clash with Node's.
import { WorkflowEntrypoint } from "cloudflare:workers";
import type { ExecutionContext } from "@cloudflare/workers-types";
import type { Env } from "../mask/setting.ts";
import type { Served } from "../server/serve.ts";
import { resume } from "./resume.ts";
import type { Engine } from "./steps.ts";

type Entrypoint = new (...args: never[]) => { env: Env; ctx: ExecutionContext };

/** The Workflow class that runs a Worker's long masks. Export it from that Worker. */
export function workflow({ toolmask: config }: Served): Entrypoint {
  return class extends (WorkflowEntrypoint as Entrypoint) {
    run({ instanceId }: { instanceId: string }, engine: Engine): Promise<void> {
      return resume(config, this.env, instanceId, engine, (work) => this.ctx.waitUntil(work));
    }
  };
}
