import * as v from "valibot";
import type { Pack } from "../evals/pack.ts";
import type { RegistryContext } from "./context.ts";
import { same } from "./merge.ts";
import { AgentName, familyOf, idOf, Refused } from "./records.ts";
import type { Version } from "./records.ts";
import { attachPack, findVersion, fittingPack } from "./versions.ts";

export const NewCase = v.object({ agent: AgentName, case: v.looseObject({ name: v.string() }) });

/** Adds a case to the pack of a tool's latest version. A pack never changes, so it may take a new one. */
export async function addCase(
  context: RegistryContext,
  ref: string,
  { agent, case: added }: v.InferOutput<typeof NewCase>,
): Promise<Version> {
  const { store, config, source } = context;
  await findVersion(context, ref);
  const family = familyOf(await store.versions(), ref);
  const latest = await findVersion(context, family[0]!.ref);
  const before = latest.pack as Pack | null;
  if (!before)
    return attachPack(context, latest.ref, { worker: config.info.name, agent, cases: [added] });

  const cases = [...before.cases.filter(({ name }) => name !== added.name), added];
  const pack = fittingPack({ ...before, cases }, latest.contract);
  if (same(pack, before)) return latest;
  if (latest.definition.kind === "deployed")
    throw new Refused(409, `${latest.ref} is code, and its eval pack is final. Make a variant.`);
  const [major, minor, patch] = latest.ref.split("@")[1]!.split(/\D/).map(Number);
  const next = `${idOf(ref)}@${major}.${minor}.${patch! + 1}`;
  const version = { ...latest, ref: next, pack, author: source.caller.id };
  const stored = await store.addNextVersion(version, family.length);
  if (stored) return stored;
  throw new Refused(409, "Someone has just saved this tool. Nothing was added, so try again.");
}
