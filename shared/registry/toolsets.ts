import type { Report } from "../check/check.ts";
import type { Mask } from "../mask/types.ts";
import { canonical } from "../schema/canonical.ts";
import { sha256 } from "../util/sha256.ts";
import { builder, contractChanges, contractOf } from "./catalog.ts";
import { may, refuseErrors, review } from "./context.ts";
import type { RegistryContext } from "./context.ts";
import { agentConfig } from "./gateway.ts";
import { refusedAt } from "./problems.ts";
import {
  idOf,
  liveNumber,
  pendingIn,
  pendingUnder,
  refsOf,
  Refused,
  statusesOf,
} from "./records.ts";
import type { Contract, Definitions, Past, Revision, Status, Toolset } from "./records.ts";
import { versionFinder } from "./versions.ts";

export interface Examined extends Report {
  definitions: Definitions;
  contracts: Record<string, Contract>;
  /** It holds a private, egress or writing tool. */
  sensitive: boolean;
}

export type Shown = Revision & { status: Status };

export type Published = Shown & {
  /** The later revision whose changes it also has. */
  mergedWith?: number;
  /** The revisions that were pending and are stale because of this one. */
  overtakes?: number[];
};

// By operations, so that a label that a mask has dropped still counts.
const isSensitive = ({ operations }: Mask): boolean =>
  operations.some(
    ({ effect, labels }) => effect === "write" || labels.some((label) => label !== "untrusted"),
  );

/** A reviewer is shown the recorded contracts, so no toolset may take up a version that left its own. */
async function refuseChanged(
  { store }: RegistryContext,
  agent: string,
  refs: string[],
  build: (ref: string) => Mask,
): Promise<void> {
  // What is live already must not block an urgent change, such as taking a caller off.
  const served = (await store.live(agent))?.definitions ?? {};
  for (const { ref, contract } of await store.versions(refs.filter((ref) => !served[ref]))) {
    const changes = contractChanges(contract, build(ref));
    if (changes.length === 0) continue;
    throw new Refused(
      422,
      `${ref} has changed since it was recorded: ${changes.join(", ")}. Deploy the changed mask under a new version.`,
    );
  }
}

/** Builds and checks a toolset, with each split on either arm. */
export async function examine(
  context: RegistryContext,
  agent: string,
  toolset: Toolset,
): Promise<Examined> {
  const refs = refsOf(toolset);
  const definitions = await context.store.definitions(refs);
  const build = builder(context.deployed, definitions);
  const names = new Set<string>();
  for (const [at, { use, split }] of toolset.tools.entries()) {
    const { name } = build(use);
    if (names.has(name)) throw refusedAt(422, ["tools", at, "use"], `Two tools are named ${name}.`);
    if (split && build(split.use).name !== name)
      throw refusedAt(
        422,
        ["tools", at, "split", "use"],
        `${split.use} must be named ${name}, like ${use}, to split with it.`,
      );
    names.add(name);
  }
  await refuseChanged(context, agent, Object.keys(definitions), build);
  let choices: string[][] = [[]];
  for (const { use, split } of toolset.tools) {
    choices = choices.flatMap((chosen) =>
      (split ? [use, split.use] : [use]).map((ref) => [...chosen, ref]),
    );
  }
  try {
    for (const chosen of choices) agentConfig(context.config, agent, toolset, chosen.map(build));
  } catch (error) {
    throw new Refused(422, `This gateway cannot serve it: ${(error as Error).message}`);
  }
  const reports = await Promise.all(
    choices.map((chosen) => review(context, agent, chosen.map(build), toolset.instructions)),
  );
  const findings = new Map(
    reports.flatMap((report) => report.findings.map((one) => [canonical(one), one] as const)),
  );
  return {
    definitions,
    contracts: Object.fromEntries(refs.map((ref) => [ref, contractOf(build(ref))])),
    sensitive: refs.map(build).some(isSensitive),
    findings: [...findings.values()],
    tokens: reports[0]!.tokens,
  };
}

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
