import type { Finding } from "../check/finding.ts";
import { checkPack } from "../evals/check-pack.ts";
import { readPack } from "../evals/pack.ts";
import type { Pack } from "../evals/pack.ts";
import type { Mask } from "../mask/types.ts";
import { CONVERSATION_HEADER } from "../policy/conversation.ts";
import { canonical } from "../schema/canonical.ts";
import { problemText } from "../schema/shape.ts";
import { builder, contractOf } from "./catalog.ts";
import { refuseErrors, review } from "./context.ts";
import type { RegistryContext } from "./context.ts";
import { argumentsIn, fieldsIn } from "./fields.ts";
import type { Field } from "./fields.ts";
import { basesOf, Refused } from "./records.ts";
import type { Contract, Spec, Version } from "./records.ts";

/** Records the contracts of the masks that this gateway bundles and the registry has not seen. */
export async function recordDeployed({ store, deployed }: RegistryContext): Promise<void> {
  const known = new Set(await store.refs());
  const fresh = [...deployed].filter(([ref]) => !known.has(ref));
  await store.addVersions(
    fresh.map(([ref, mask]) => ({
      ref,
      definition: { kind: "deployed" },
      contract: contractOf(mask),
      pack: null,
      author: "deploy",
    })),
  );
}

export async function findVersion({ store }: RegistryContext, ref: string): Promise<Version> {
  const [version] = await store.versions([ref]);
  if (!version) throw new Refused(404, `There is no version ${ref}.`);
  return version;
}

/** Reads these versions in one query, and gives each by its ref. */
export async function versionFinder(
  { store }: RegistryContext,
  refs: string[],
): Promise<(ref: string) => Version> {
  const found = new Map((await store.versions(refs)).map((one) => [one.ref, one]));
  return (ref) => {
    if (!found.has(ref)) throw new Refused(422, `There is no version ${ref}.`);
    return found.get(ref)!;
  };
}

export async function storedMask(context: RegistryContext, ref: string): Promise<Mask> {
  return builder(context.deployed, await context.store.definitions([ref]))(ref);
}

/** Builds a spec that is not stored, as if it were the version `ref`. */
export async function draftMask(
  context: RegistryContext,
  spec: Spec,
  ref = "draft@0.0.0",
): Promise<Mask> {
  const definitions = await context.store.definitions(basesOf(spec));
  return builder(context.deployed, { ...definitions, [ref]: spec })(ref);
}

export interface Preview {
  contract: Contract;
  tokens: number;
  findings: Finding[];
  arguments: Field[];
  fields: Field[];
  headers: string[];
}

/** The headers with system values that this caller may send when it tries a mask. */
export function trialHeaders(
  { source: { caller }, config }: RegistryContext,
  mask: Mask,
): string[] {
  const headers = mask.systemArgs.flatMap(([, { header, identity }]) =>
    header && (caller.host || !identity) ? header : [],
  );
  return [...new Set([...headers, ...(config.state && caller.host ? [CONVERSATION_HEADER] : [])])];
}

export async function preview(context: RegistryContext, mask: Mask): Promise<Preview> {
  const { findings, tokens } = await review(
    { ...context, policy: { ...context.policy, workers: {} } },
    "draft",
    [mask],
  );
  const contract = contractOf(mask);
  return {
    contract,
    tokens: tokens[0]!.masked,
    findings,
    arguments: argumentsIn(contract.tool),
    fields: fieldsIn(contract),
    headers: trialHeaders(context, mask),
  };
}

/** Stores a spec. Publishing the same again changes nothing, and other content is refused. */
export async function publishVersion(
  context: RegistryContext,
  ref: string,
  spec: Spec,
  pack: unknown,
): Promise<Version & Preview> {
  const shown = await preview(context, await draftMask(context, spec, ref));
  refuseErrors(shown.findings);
  if (pack) fittingPack(pack, shown.contract);
  await context.store.addVersions([
    {
      ref,
      definition: spec,
      contract: shown.contract,
      pack: null,
      author: context.source.caller.id,
    },
  ]);
  const stored = await findVersion(context, ref);
  if (canonical(stored.definition) !== canonical(spec)) {
    throw new Refused(
      409,
      `${ref} exists with other content, and a version never changes. Raise the version.`,
    );
  }
  return { ...shown, ...(pack ? await attachPack(context, ref, pack) : stored) };
}

/** A pack is stored for good, so one that no model could pass must not get in. */
export function fittingPack(given: unknown, { tool }: Contract): Pack {
  const { value: pack, problems = checkPack(pack!, [tool]) } = readPack(given);
  if (problems.length === 0) return pack!;
  throw new Refused(422, `The eval pack: ${problems.slice(0, 10).map(problemText).join(" ")}`);
}

export async function attachPack(
  context: RegistryContext,
  ref: string,
  given: unknown,
): Promise<Version> {
  const pack = fittingPack(given, (await findVersion(context, ref)).contract);
  await context.store.addPack(ref, pack);
  const stored = await findVersion(context, ref);
  if (canonical(stored.pack) === canonical(pack)) return stored;
  throw new Refused(
    409,
    `${ref} has another eval pack, and a version never changes. Raise the version.`,
  );
}
