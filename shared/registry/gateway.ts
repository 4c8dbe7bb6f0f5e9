import type { CallSource } from "../mask/call.ts";
import { CONVERSATION_HEADER } from "../mask/conversation.ts";
import { MaskError } from "../mask/errors.ts";
import type { Mask } from "../mask/mask.ts";
import { sha256 } from "../util/sha256.ts";
import { deny, refusal } from "../server/refusal.ts";
import { answerMcp } from "../server/serve.ts";
import { createSite } from "../server/site.ts";
import type { Site } from "../server/site.ts";
import { inTime } from "../upstreams/deadline.ts";
import { builder } from "./catalog.ts";
import { LOCAL_CALLER } from "./records.ts";
import type { Revision, Toolset } from "./records.ts";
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
  /** The site for each choice of split arms, such as "01". */
  site(arms: string): Site;
  readAt: number;
  askedAt: number;
  /** The last read failed, so calls do not wait for the next unless that failure is old. */
  failing: boolean;
}

/** The site of one agent: its masks, under the gateway's own options. */
export function agentSite(
  gateway: Site,
  agent: string,
  { instructions }: Pick<Toolset, "instructions">,
  masks: Mask[],
): Site {
  const site = createSite({ ...gateway, registry: undefined, name: agent, instructions, masks });
  // The gateway's slots, so that a conversation's state does not depend on the toolset.
  return { ...site, agent, slots: gateway.slots };
}

/** Serves each agent's live toolset, from memory while it is fresh or the registry is down. */
export function gateway(
  site: Site,
  deployed: ReadonlyMap<string, Mask>,
  storeOf: (source: CallSource) => Store,
): (agent: string, request: Request, source: CallSource) => Promise<Response> {
  const loaded = new Map<string, Loaded>();

  const load = ({ agent, digest, toolset, definitions }: Revision): Loaded => {
    const build = builder(deployed, definitions);
    const sites = new Map<string, Site>();
    const siteOf = (arms: string): Site => {
      let at = 0;
      const pick = ({ use, split }: Toolset["tools"][number]): Mask =>
        build(split && arms[at++] === "1" ? split.use : use);
      if (!sites.has(arms))
        sites.set(arms, agentSite(site, agent, toolset, toolset.tools.map(pick)));
      return sites.get(arms)!;
    };
    // Built now, so that a toolset that cannot be served does not replace one that can.
    for (const arms of toolset.tools.some(({ split }) => split) ? ["", "1111"] : [""]) siteOf(arms);
    return { digest, toolset, site: siteOf, readAt: 0, askedAt: 0, failing: false };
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
    const { callers, scopes, tools } = current.toolset;
    const admitted =
      callers.includes(caller.id) ||
      scopes.some((scope) => caller.scopes.includes(scope)) ||
      (source.env.TOOLMASK_LOCAL === true && caller.id === LOCAL_CALLER);
    if (!admitted) {
      const record = { agent, caller: caller.id, outcome: "forbidden" } as const;
      const message = "This caller is not one of the agent's `callers`.";
      return deny(
        site,
        { ...source, request },
        caller.anonymous ? 401 : 403,
        message,
        record,
        caller.anonymous ? {} : undefined,
      );
    }
    const arms = tools.some(({ split }) => split) ? await armsOf(agent, tools, source) : "";
    return answerMcp(current.site(arms), request, source);
  };
}

/** By the header and not by `_meta`, which lists lack: a list and its calls must agree. */
async function armsOf(
  agent: string,
  tools: Toolset["tools"],
  { caller, headers }: CallSource,
): Promise<string> {
  const conversation = [agent, caller.id, headers.get(CONVERSATION_HEADER)];
  let arms = "";
  for (const { use, split } of tools) {
    if (!split) continue;
    // Without the share, so that raising it moves conversations one way only.
    const hash = await sha256(JSON.stringify([...conversation, use]));
    arms += parseInt(hash.slice(0, 8), 16) % 100 < split.percent ? "1" : "0";
  }
  return arms;
}
