import type { Report } from "../check/check.ts";
import type { Mask } from "../mask/types.ts";
import { canonical } from "../schema/canonical.ts";
import { differences } from "../schema/diff.ts";
import type { Difference } from "../schema/diff.ts";
import { sha256 } from "../util/sha256.ts";
import { builder, contractChanges, contractOf } from "./catalog.ts";
import { may, refuseErrors, review } from "./context.ts";
import type { RegistryContext } from "./context.ts";
import { agentConfig } from "./gateway.ts";
import { refsOf, Refused, statusOf } from "./records.ts";
import type { Contract, Definitions, Revision, Status, Toolset } from "./records.ts";

export interface Examined extends Report {
  definitions: Definitions;
  contracts: Record<string, Contract>;
  /** It holds a private, egress or writing tool. */
  sensitive: boolean;
}

export type Shown = Revision & { status: Status };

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
  for (const { use, split } of toolset.tools) {
    const { name } = build(use);
    if (names.has(name)) throw new Refused(422, `Two tools are named ${name}.`);
    if (split && build(split.use).name !== name)
      throw new Refused(422, `${split.use} must be named ${name}, like ${use}, to split with it.`);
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

async function promote(
  context: RegistryContext,
  revision: Revision,
  approver: string | null,
): Promise<Shown> {
  const promoted = await context.store.promote(revision, approver);
  if (promoted) return { ...promoted, status: "live" };
  throw overtaken(revision);
}

function overtaken({ agent, number, parent }: Revision): Refused {
  const message = `${agent} has changed since revision ${parent}. This edit is kept as revision ${number}; make it again on top of the live one.`;
  return new Refused(409, message, { number });
}

export interface Change {
  toolset: Toolset;
  /** The live revision that the editor started from, or 0. */
  parent: number;
  note: string;
}

export async function publishToolset(
  context: RegistryContext,
  agent: string,
  { toolset, parent, note }: Change,
  approver?: string,
): Promise<Shown> {
  const examined = await examine(context, agent, toolset);
  refuseErrors(examined.findings);
  const digest = await digestOf(agent, parent, toolset, examined);
  const history = await context.store.history(agent);
  const live = await context.store.live(agent);
  if (live && canonical(live.toolset) === canonical(toolset)) return { ...live, status: "live" };
  const { definitions } = examined;
  const same = history.find(
    (one) => one.digest === digest && statusOf(one, live?.number ?? 0) === "pending",
  );
  const revision = same
    ? { ...same, definitions }
    : await context.store.propose({
        agent,
        parent,
        toolset,
        definitions,
        digest,
        note,
        author: context.source.caller.id,
      });
  if (parent !== (live?.number ?? 0)) throw overtaken(revision);
  if (!approver && (await needsApproval(context, examined, live)))
    return { ...revision, status: "pending" };
  return promote(context, revision, approver ?? null);
}

export async function findRevision(
  { store }: RegistryContext,
  agent: string,
  number: number,
): Promise<Shown> {
  const [revision, live] = await Promise.all([store.revision(agent, number), store.live(agent)]);
  if (!revision) throw new Refused(404, `${agent} has no revision ${number}.`);
  return { ...revision, status: statusOf(revision, live?.number ?? 0) };
}

export async function approve(
  context: RegistryContext,
  revision: Shown,
  digest: string,
): Promise<Shown> {
  const { agent, number, parent, toolset, status, author } = revision;
  const approver = context.source.caller.id;
  if (status !== "pending")
    throw new Refused(409, `Revision ${number} of ${agent} is ${status}, not pending.`);
  if (approver === author)
    throw new Refused(403, "A second person must approve: you are its author.");
  const examined = await examine(context, agent, toolset);
  refuseErrors(examined.findings);
  if (digest !== revision.digest || digest !== (await digestOf(agent, parent, toolset, examined))) {
    throw new Refused(
      409,
      "The digest is not that of this revision as it would be served now. Review it again, or publish it anew.",
    );
  }
  return promote(context, revision, approver);
}

/** What was live has had its approval, so an approver can bring it back alone. */
export function rollBack(
  context: RegistryContext,
  { agent, number, toolset, live_at }: Revision,
  parent: number,
): Promise<Shown> {
  if (!live_at) throw new Refused(409, `Revision ${number} of ${agent} was never live.`);
  const approver = may(context, "approve") ? context.source.caller.id : undefined;
  return publishToolset(
    context,
    agent,
    { toolset, parent, note: `Roll back to revision ${number}` },
    approver,
  );
}

/** All that a revision decides, by tool name: also the fixed values and prompts that no list shows. */
export async function content(
  { store }: RegistryContext,
  revision: Revision | undefined,
): Promise<object> {
  if (!revision) return { callers: [], scopes: [], tools: {} };
  const { toolset, definitions } = revision;
  const contracts = new Map(
    (await store.versions(refsOf(toolset))).map(({ ref, contract }) => [ref, contract]),
  );
  const tools = toolset.tools.map(({ use, split }) => [
    contracts.get(use)!.tool.name,
    {
      version: use,
      ...contracts.get(use),
      ...(split && { split: { ...split, ...contracts.get(split.use) } }),
    },
  ]);
  const specs = Object.entries(definitions).filter(([, { kind }]) => kind !== "deployed");
  return {
    ...toolset,
    tools: Object.fromEntries(tools),
    ...(specs.length > 0 && { specs: Object.fromEntries(specs) }),
  };
}

/** Where the `content` of two revisions differs. To take a tool away breaks its callers too. */
export function contentDifferences(before: object, after: object): Difference[] {
  return differences(before, after).map((one) =>
    one.path[0] === "tools" && one.path.length === 2 ? { ...one, breaking: !one.after } : one,
  );
}
