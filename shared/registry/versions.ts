import { canonical } from "../check/contracts.ts";
import type { Finding } from "../check/finding.ts";
import { checkPack } from "../evals/check-pack.ts";
import { readPack } from "../evals/pack.ts";
import type { Pack } from "../evals/pack.ts";
import type { Mask } from "../mask/mask.ts";
import { problemText } from "../schema/shape.ts";
import { builder, contractOf } from "./catalog.ts";
import { refuseErrors, review } from "./desk.ts";
import type { Desk } from "./desk.ts";
import { basesOf, Refused } from "./records.ts";
import type { Contract, Spec, Version } from "./records.ts";

/** Records the contracts of the masks that this gateway bundles and the registry has not seen. */
export async function recordDeployed({ store, deployed }: Desk): Promise<void> {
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

export async function findVersion({ store }: Desk, ref: string): Promise<Version> {
  const [version] = await store.versions([ref]);
  if (!version) throw new Refused(404, `There is no version ${ref}.`);
  return version;
}

export async function storedMask(desk: Desk, ref: string): Promise<Mask> {
  return builder(desk.deployed, await desk.store.definitions([ref]))(ref);
}

/** Builds a spec that is not stored, as if it were the version `ref`. */
export async function draftMask(desk: Desk, spec: Spec, ref = "draft@0.0.0"): Promise<Mask> {
  const definitions = await desk.store.definitions(basesOf(spec));
  return builder(desk.deployed, { ...definitions, [ref]: spec })(ref);
}

export interface Preview {
  contract: Contract;
  tokens: number;
  findings: Finding[];
}

export async function preview(desk: Desk, mask: Mask): Promise<Preview> {
  const { findings, tokens } = await review(
    { ...desk, policy: { ...desk.policy, workers: {} } },
    "draft",
    [mask],
  );
  return { contract: contractOf(mask), tokens: tokens[0]!.masked, findings };
}

/** Stores a spec. Publishing the same again changes nothing, and other content is refused. */
export async function publishVersion(
  desk: Desk,
  ref: string,
  spec: Spec,
  pack: unknown,
): Promise<Version & Preview> {
  const shown = await preview(desk, await draftMask(desk, spec, ref));
  refuseErrors(shown.findings);
  if (pack) fittingPack(pack, shown.contract);
  await desk.store.addVersions([
    { ref, definition: spec, contract: shown.contract, pack: null, author: desk.source.caller.id },
  ]);
  const stored = await findVersion(desk, ref);
  if (canonical(stored.definition) !== canonical(spec)) {
    throw new Refused(
      409,
      `${ref} exists with other content, and a version never changes. Raise the version.`,
    );
  }
  return { ...shown, ...(pack ? await attachPack(desk, ref, pack) : stored) };
}

/** A pack is stored for good, so one that no model could pass must not get in. */
function fittingPack(given: unknown, { tool }: Contract): Pack {
  const { value: pack, problems = checkPack(pack!, [tool]) } = readPack(given);
  if (problems.length === 0) return pack!;
  throw new Refused(422, `The eval pack: ${problems.slice(0, 10).map(problemText).join(" ")}`);
}

export async function attachPack(desk: Desk, ref: string, given: unknown): Promise<Version> {
  const pack = fittingPack(given, (await findVersion(desk, ref)).contract);
  await desk.store.addPack(ref, pack);
  const stored = await findVersion(desk, ref);
  if (canonical(stored.pack) === canonical(pack)) return stored;
  throw new Refused(
    409,
    `${ref} has another eval pack, and a version never changes. Raise the version.`,
  );
}
