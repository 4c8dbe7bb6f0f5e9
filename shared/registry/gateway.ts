import type { CallSource, Mask } from "../mask/types.ts";
import { LOCAL_CALLER } from "../policy/keys.ts";
import { serverConfig } from "../server/config.ts";
import type { ServerConfig } from "../server/config.ts";
import { deny, refusal } from "../server/refusal.ts";
import { answerMcp } from "../server/serve.ts";
import type { ChooseConfig } from "../server/serve.ts";
import { inTime } from "../util/deadline.ts";
import { MaskError } from "../util/errors.ts";
import { builder } from "./catalog.ts";
import type { Revision, Toolset } from "./records.ts";
import { splitter } from "./splits.ts";
import type { Store } from "./store.ts";

// A toolset is renewed in the background once it is this old.
const RENEW_MS = 3000;
// An older one may have missed a change by 10 s, so the call waits, briefly, for a read.
const STALE_MS = 8000;
const STALE_WAIT_MS = 1000;
const READ_MS = 5000;

interface Loaded {
  digest: string;
  toolset: Toolset;
  config: ServerConfig;
  /** Set when the toolset has splits. */
  choose?: ChooseConfig;
  readAt: number;
  askedAt: number;
  /** The last read failed, so calls do not wait for the next unless that failure is old. */
  failing: boolean;
}

/** The config of one agent: its masks, under the gateway's own options. */
export function agentConfig(
  gateway: ServerConfig,
  agent: string,
  { instructions }: Pick<Toolset, "instructions">,
  masks: Mask[],
): ServerConfig {
  const config = serverConfig({
    ...gateway,
    registry: undefined,
    name: agent,
    instructions,
    masks,
  });
  // The gateway's slots, so that a conversation's state does not depend on the toolset.
  return { ...config, agent, slots: { ...gateway.slots, served: masks } };
}

/** Serves each agent's live toolset, from memory while it is fresh or the registry is down. */
export function gateway(
  config: ServerConfig,
  deployed: ReadonlyMap<string, Mask>,
  storeOf: (source: CallSource) => Store,
): (agent: string, request: Request, source: CallSource) => Promise<Response> {
  const loaded = new Map<string, Loaded>();

  const load = ({ agent, digest, toolset, definitions }: Revision): Loaded => {
    const build = builder(deployed, definitions);
    const configOf = (refs: string[]): ServerConfig =>
      agentConfig(
        config,
        agent,
        toolset,
        refs.map((ref) => build(ref)),
      );
    const { tools } = toolset;
    return {
      digest,
      toolset,
      // Built now, so that a toolset that cannot be served does not replace one that can.
      config: configOf(tools.map(({ use }) => use)),
      choose: tools.some(({ split }) => split) ? splitter(agent, tools, configOf) : undefined,
      readAt: 0,
      askedAt: 0,
      failing: false,
    };
  };

  const read = async (agent: string, source: CallSource, timeoutMs: number): Promise<void> => {
    const started = Date.now();
    const known = loaded.get(agent);
    if (known) known.askedAt = started;
    try {
      const revision = await inTime("The registry", timeoutMs, {}, async () =>
        storeOf(source).live(agent),
      );
      // A slow read must not bring back what a later one has replaced.
      if (started < (loaded.get(agent)?.readAt ?? 0)) return;
      if (!revision) return void loaded.delete(agent);
      // By digest, since a database that is restored gives out its numbers again.
      if (revision.digest !== loaded.get(agent)?.digest) loaded.set(agent, load(revision));
      Object.assign(loaded.get(agent)!, { readAt: started, askedAt: started, failing: false });
    } catch (error) {
      const detail = `The toolset of ${agent} cannot be loaded: ${(error as MaskError).facts?.detail ?? (error as Error).message}`;
      if (!known)
        throw new MaskError(
          "config",
          { detail },
          "The agent's toolset cannot be loaded. The Worker's log has the cause.",
        );
      known.failing = true;
      console.error(JSON.stringify({ event: "registry_unread", agent, detail }));
    }
  };

  return async (agent, request, source) => {
    const known = loaded.get(agent);
    const now = Date.now();
    if (!known) await read(agent, source, READ_MS);
    else if (now - (known.failing ? known.askedAt : known.readAt) > STALE_MS)
      await read(agent, source, STALE_WAIT_MS);
    else if (now - known.askedAt > RENEW_MS) source.waitUntil!(read(agent, source, READ_MS));
    const current = loaded.get(agent);
    if (!current) return refusal(404, "No toolset is published for this agent.");

    const { caller } = source;
    const { callers, scopes } = current.toolset;
    const admitted =
      callers.includes(caller.id) ||
      scopes.some((scope) => caller.scopes.includes(scope)) ||
      (source.env.TOOLMASK_LOCAL === true && caller.id === LOCAL_CALLER);
    if (!admitted) {
      const record = { agent, caller: caller.id, outcome: "forbidden" } as const;
      const message = "This caller is not one of the agent's `callers`.";
      return deny(
        config,
        { ...source, request },
        caller.anonymous ? 401 : 403,
        message,
        record,
        caller.anonymous ? {} : undefined,
      );
    }
    const { slots } = current.config;
    return answerMcp(current.config, request, { ...source, slots }, current.choose);
  };
}
