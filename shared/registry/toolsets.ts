import { canonical } from "../schema/canonical.ts";
import { sha256 } from "../util/sha256.ts";
import { builder } from "./catalog.ts";
import { may, refuseErrors } from "./context.ts";
import type { RegistryContext } from "./context.ts";
import { examine, isSensitive } from "./examine.ts";
import type { Examined } from "./examine.ts";
import {
  idOf,
  liveNumber,
  pendingIn,
  pendingUnder,
  refsOf,
  Refused,
  statusesOf,
} from "./records.ts";
import type { Past, Revision, Status, Toolset } from "./records.ts";
import { versionFinder } from "./versions.ts";

export type Shown = Revision & { status: Status };

export type Published = Shown & {
  /** The later revision whose changes it also has. */
  mergedWith?: number;
  /** The revisions that were pending and are stale because of this one. */
  overtakes?: number[];
};

/** Covers all that the agent would see, so that a deploy in between voids an approval too. */
function digestOf(
  agent: string,
  parent: number,
  toolset: Toolset,
  { definitions, contracts }: Examined,
): Promise<string> {
  return sha256(canonical({ agent, parent, toolset, definitions, contracts }));
}

async function needsApproval(
  context: RegistryContext,
  examined: Examined,
  live: Revision | undefined,
): Promise<boolean> {
  if (context.approval !== "sensitive") return context.approval === "always";
  const wasSensitive = ([ref, { kind }]: [string, { kind: string }]): boolean =>
    kind === "deployed" && (!context.deployed.has(ref) || isSensitive(context.deployed.get(ref)!));
  return examined.sensitive || Object.entries(live?.definitions ?? {}).some(wasSensitive);
}

/** A revision as it stands after a decision, with those that were pending `before` and are now stale. */
async function decided(
  { store }: RegistryContext,
  revision: Revision,
  before: Past[],
): Promise<Published> {
  const statuses = statusesOf(await store.history(revision.agent));
  const overtakes = pendingIn(before)
    .map(({ number }) => number)
    .filter((number) => statuses.get(number) === "stale");
  const status = revision.live_at ? "live" : statuses.get(revision.number)!;
  return { ...revision, status, ...(overtakes.length > 0 && { overtakes }) };
}

async function promote(
  context: RegistryContext,
  revision: Revision,
  approver: string | null,
  history: Past[],
): Promise<Published> {
  const promoted = await context.store.promote(revision, approver);
  const outcome = await decided(context, promoted ?? revision, history);
  if (promoted || outcome.status === "included") return outcome;
  throw overtaken(revision);
}

function overtaken({ agent, number, parent }: Revision): Refused {
  const message = `${agent} has changed since revision ${parent}. This edit is kept as revision ${number}; make it again on top of the live one.`;
  return new Refused(409, message, { number });
}

/** A split that goes on from `before` keeps its seed, so that no conversation changes sides. */
async function withSeeds(
  context: RegistryContext,
  toolset: Toolset,
  before: Toolset | undefined,
): Promise<Toolset> {
  const running = before?.tools.filter(({ split }) => split) ?? [];
  if (running.length === 0) return toolset;
  const find = await versionFinder(context, [...refsOf(toolset), ...refsOf(before!)]);
  const nameOf = (ref: string): string => find(ref).contract.tool.name;
  const tools = toolset.tools.map(({ use, split }) => {
    if (!split) return { use };
    const was =
      running.find((one) => nameOf(one.use) === nameOf(use)) ??
      running.find((one) => idOf(one.use) === idOf(use));
    if (!was) return { use, split };
    const seed = was.split!.seed ?? was.use;
    return {
      use,
      split: { use: split.use, percent: split.percent, ...(seed !== use && { seed }) },
    };
  });
  return { ...toolset, tools };
}

export interface Publication {
  toolset: Toolset;
  /** The live or pending revision that it follows, or 0. */
  parent: number;
  note: string;
  /** The newest revision that was seen. If there is a later one, nothing is stored. */
  newest?: number;
}

export async function publishToolset(
  context: RegistryContext,
  agent: string,
  { toolset: given, parent, note, newest }: Publication,
  approver?: string,
): Promise<Published> {
  const history = await context.store.history(agent);
  const followed = history.find(({ number }) => number === parent);
  const toolset = await withSeeds(context, given, followed?.toolset);
  const examined = await examine(context, agent, toolset);
  refuseErrors(examined.findings);
  const digest = await digestOf(agent, parent, toolset, examined);
  const live = await context.store.live(agent);
  const pending = pendingIn(history);
  const onPending = pending.some(({ number }) => number === parent);
  if (live && !onPending && canonical(live.toolset) === canonical(toolset))
    return { ...live, status: "live" };
  const { definitions } = examined;
  // An edit that adds nothing to the pending revision under it is that revision.
  const digests = [digest];
  if (onPending) digests.push(await digestOf(agent, followed!.parent, toolset, examined));
  const same = pending.find((one) => digests.includes(one.digest));
  const author = context.source.caller.id;
  const proposal = { agent, parent, toolset, definitions, digest, note, author };
  const revision = same ? { ...same, definitions } : await context.store.propose(proposal, newest);
  if (!revision)
    throw new Refused(409, `Others keep changing ${agent}. Nothing was saved, so try again.`);
  if (!onPending && parent !== (live?.number ?? 0)) throw overtaken(revision);
  if (approver || !(await needsApproval(context, examined, live)))
    return promote(context, revision, approver ?? null, history);
  const waiting = await decided(context, revision, []);
  if (waiting.status === "stale") throw overtaken(revision);
  return waiting;
}

/** Why a revision cannot be served by the masks that are deployed now. */
export function brokenBy(
  { deployed }: RegistryContext,
  { toolset, definitions }: Revision,
): string | undefined {
  try {
    refsOf(toolset).forEach(builder(deployed, definitions));
    return undefined;
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    return error.message;
  }
}

export async function findRevision(
  { store }: RegistryContext,
  agent: string,
  number: number,
): Promise<Shown> {
  const revision = await store.revision(agent, number);
  if (!revision) throw new Refused(404, `${agent} has no revision ${number}.`);
  return { ...revision, status: statusesOf(await store.history(agent)).get(number)! };
}

export async function approve(
  context: RegistryContext,
  revision: Shown,
  digest: string,
): Promise<Published> {
  const { agent, number, parent, toolset, status, author } = revision;
  const approver = context.source.caller.id;
  if (status !== "pending")
    throw new Refused(409, `Revision ${number} of ${agent} is ${status}, not pending.`);
  if (approver === author)
    throw new Refused(403, "A second person must approve: you are its author.");
  const history = await context.store.history(agent);
  const own = pendingUnder(history, revision).find((one) => one.author === approver);
  if (own)
    throw new Refused(
      403,
      `A second person must approve revision ${own.number}: it is yours, and this one includes it.`,
    );
  const examined = await examine(context, agent, toolset);
  refuseErrors(examined.findings);
  if (digest !== revision.digest || digest !== (await digestOf(agent, parent, toolset, examined))) {
    throw new Refused(
      409,
      "The digest is not that of this revision as it would be served now. Review it again, or publish it anew.",
    );
  }
  return promote(context, revision, approver, history);
}

export async function reject(
  context: RegistryContext,
  revision: Shown,
  reason: string,
): Promise<Published> {
  const { store, source } = context;
  const { agent, number, status } = revision;
  const history = await store.history(agent);
  const rejected =
    status !== "included" && (await store.reject(revision, source.caller.id, reason));
  if (rejected) return decided(context, rejected, history);
  throw new Refused(409, `Revision ${number} is ${status}, so it cannot be rejected.`);
}

/** What was live has had its approval, so an approver can bring it back alone. */
export async function rollBack(
  context: RegistryContext,
  { agent, number, toolset, live_at }: Revision,
  parent: number,
): Promise<Published> {
  if (!live_at) throw new Refused(409, `Revision ${number} of ${agent} was never live.`);
  // Built on a pending revision, it would mark that one as included while it undid it.
  const history = await context.store.history(agent);
  if (pendingIn(history).some((one) => one.number === parent))
    throw new Refused(409, `A rollback starts from the live revision, ${liveNumber(history)}.`);
  const approver = may(context, "approve") ? context.source.caller.id : undefined;
  return publishToolset(
    context,
    agent,
    { toolset, parent, note: `Roll back to revision ${number}` },
    approver,
  );
}
