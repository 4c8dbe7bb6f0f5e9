import type { Difference } from "../schema/diff.ts";
import { revisionChanges } from "./changes.ts";
import type { Change } from "./changes.ts";
import type { RegistryContext } from "./context.ts";
import { liveNumber, pendingUnder, statusesOf } from "./records.ts";
import type { Past, Revision, Status } from "./records.ts";
import { content, contentDifferences } from "./revision-content.ts";
import { brokenBy, findRevision } from "./toolsets.ts";
import type { Shown } from "./toolsets.ts";

export interface Standing {
  status: Status;
  /** Why the live revision cannot be served. */
  broken?: string;
}

/** Every revision that is live or pending, and the newest of each agent that has neither. */
export async function agentList(context: RegistryContext): Promise<(Revision & Standing)[]> {
  const current = await context.store.current();
  const others = (await context.store.neverLive()).filter(
    ({ agent }) => !current.some((one) => one.agent === agent),
  );
  const standing = (one: Revision): Standing => {
    if (one.live_at) return { status: "live", broken: brokenBy(context, one) };
    return { status: one.rejected_by ? "rejected" : others.includes(one) ? "stale" : "pending" };
  };
  return [...current, ...others]
    .map((one) => ({ ...one, ...standing(one) }))
    .sort((a, b) => Number(a.agent > b.agent) - Number(a.agent < b.agent));
}

export async function agentHistory(
  context: RegistryContext,
  agent: string,
): Promise<(Past & Standing)[]> {
  const [history, live] = await Promise.all([
    context.store.history(agent),
    context.store.live(agent),
  ]);
  const statuses = statusesOf(history);
  return history.map((one) => ({
    ...one,
    status: statuses.get(one.number)!,
    ...(one.number === live?.number && { broken: brokenBy(context, live) }),
  }));
}

export type Review = Shown & {
  from: number;
  /** The pending revisions that would go live with it. */
  includes: number[];
  diff: Difference[];
  changes: Change[];
};

/** By default a revision is compared with what was live before it, so a reviewer sees all that it brings. */
export async function reviewOf(
  context: RegistryContext,
  revision: Shown,
  asked?: number,
): Promise<Review> {
  const { agent, number, parent, status, live_at } = revision;
  const history = await context.store.history(agent);
  const replaces = liveNumber(history.filter((one) => one.number < number));
  const from = asked ?? (live_at || status === "pending" ? replaces : parent);
  const before = from === 0 ? undefined : await findRevision(context, agent, from);
  return {
    ...revision,
    from,
    includes: pendingUnder(history, revision).map((one) => one.number),
    diff: contentDifferences(await content(context, before), await content(context, revision)),
    changes: await revisionChanges(context, before, revision),
  };
}
