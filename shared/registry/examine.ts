import type { Report } from "../check/check.ts";
import type { Mask } from "../mask/types.ts";
import { canonical } from "../schema/canonical.ts";
import { builder, contractChanges, contractOf } from "./catalog.ts";
import { review } from "./context.ts";
import type { RegistryContext } from "./context.ts";
import { agentConfig } from "./gateway.ts";
import { refusedAt } from "./problems.ts";
import { refsOf, Refused } from "./records.ts";
import type { Contract, Definitions, Toolset } from "./records.ts";

export interface Examined extends Report {
  definitions: Definitions;
  contracts: Record<string, Contract>;
  /** It holds a private, egress or writing tool. */
  sensitive: boolean;
}

// By operations, so that a label that a mask has dropped still counts.
export const isSensitive = ({ operations }: Mask): boolean =>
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
