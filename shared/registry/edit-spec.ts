import * as v from "valibot";
import type { NarrowSpec } from "../compose/narrow/spec.ts";
import type { Pack } from "../evals/pack.ts";
import { carriedArguments, carriedPacks, narrowing } from "./carry-over.ts";
import { refuseErrors } from "./context.ts";
import type { RegistryContext } from "./context.ts";
import { MAX_TRIES } from "./edit-toolset.ts";
import { argumentsIn, fieldsIn } from "./fields.ts";
import { refuseFixedValues } from "./fixed-values.ts";
import { conflictRefusal, mergeSpecs } from "./merge-records.ts";
import { same } from "./merge.ts";
import { refusedAt, valid } from "./problems.ts";
import { familyOf, idOf, Ref, Refused, Spec } from "./records.ts";
import type { Contract, Version } from "./records.ts";
import { attachPack, draftMask, findVersion, fittingPack, preview } from "./versions.ts";
import type { Preview } from "./versions.ts";

export const SpecEdit = v.object({
  definition: Spec,
  /** The version that the editor opened. Without it, or with a deployed one, the spec is new. */
  from: v.optional(Ref),
  /** In place of the number that follows from the change. */
  version: v.optional(v.pipe(v.string(), v.regex(/^\d+\.\d+\.\d+$/, "must look like 2.0.0"))),
  /** A new spec's name in the registry. */
  id: v.optional(
    v.pipe(
      v.string(),
      v.regex(/^[a-z][a-z0-9_]{0,99}$/, "must be lower-case letters, digits and _"),
    ),
  ),
});

export type SpecEdit = v.InferOutput<typeof SpecEdit>;

export interface Draft extends Preview {
  ref: string;
  definition: Spec;
  pack?: Pack;
  warnings: string[];
  /** The later version whose changes it also has. */
  mergedWith?: string;
}

/** Major if the model loses an argument or a field, minor if it gains one, and else a patch. */
function nextVersion(latest: Version, next: Contract): string {
  const parts = (contract: Contract): Set<string> =>
    new Set([
      ...argumentsIn(contract.tool).map(({ path }) => `argument ${path}`),
      ...fieldsIn(contract).map(({ path }) => `field ${path}`),
    ]);
  const [before, after] = [parts(latest.contract), parts(next)];
  const [major = 0, minor = 0, patch = 0] = latest.ref.split("@")[1]!.split(/\D/).map(Number);
  if (!before.isSubsetOf(after)) return `${major + 1}.0.0`;
  return after.size > before.size ? `${major}.${minor + 1}.0` : `${major}.${minor}.${patch + 1}`;
}

/** Rewrites each example from the names of the spec that it was written for. `earlier` is newest first. */
async function withExamples(
  context: RegistryContext,
  definition: Spec,
  earlier: NarrowSpec[],
  sent: NarrowSpec,
): Promise<{ definition: Spec; warnings: string[] }> {
  if (definition.kind !== "narrow") return { definition, warnings: [] };
  const { examples: own, ...spec } = definition.spec;
  const reshapes = (one: NarrowSpec = {}): boolean => Boolean(one.arguments ?? one.only);
  // A spec shows its base's examples only for as long as it leaves the arguments alone.
  const inherits = !own && reshapes(spec) && !reshapes(earlier[0]) && !earlier[0]?.examples;
  const base = inherits ? await findVersion(context, definition.base) : undefined;
  const given = own ?? (base?.contract.tool.inputSchema as NarrowSpec | undefined)?.examples;
  if (!given) return { definition, warnings: [] };

  const { input } = await draftMask(context, { ...definition, spec });
  const warnings: string[] = [];
  const examples = given.flatMap((example) => {
    const has = (one: NarrowSpec): unknown => one.examples?.some((other) => same(other, example));
    const source = inherits ? {} : earlier.find(has);
    // A mistake in an example that was just typed is refused, not dropped.
    if (!source)
      return [same(sent, definition.spec) ? example : carriedArguments(example, sent, spec)];
    const carried = carriedArguments(example, source, spec);
    if (!input.check(carried).problems) return [carried];
    warnings.push(`The example ${JSON.stringify(example)} no longer fits, and is left out.`);
    return [];
  });
  const kept = examples.length > 0 || own?.length === 0 ? { ...spec, examples } : spec;
  return { definition: { ...definition, spec: kept }, warnings };
}

/** A spec may keep the name of its base or of its own past, and may take no other tool's. */
function refuseTakenName(all: Version[], definition: Spec, name: string, id?: string): void {
  const base = "base" in definition ? definition.base : undefined;
  const holders = all.filter(({ contract }) => contract.tool.name === name);
  if (holders.some(({ ref }) => ref === base || idOf(ref) === id)) return;
  const other = holders[0] ?? all.find(({ ref }) => idOf(ref) === name && name !== id);
  if (other)
    throw refusedAt(
      409,
      ["spec", "name"],
      `The name ${name} is taken by ${other.ref}. Choose another.`,
    );
}

function newId(all: Version[], name: string, asked?: string): string {
  const taken = new Set(all.map(({ ref }) => idOf(ref)));
  if (asked && taken.has(asked))
    throw refusedAt(409, ["id"], `The name ${asked} is taken. Choose another.`);
  let id = asked ?? name;
  for (let count = 1; taken.has(id); count++) id = `${name}_variant${count > 1 ? `_${count}` : ""}`;
  return id;
}

/** What saving an edit would store, among the versions `all`. `evals` is a pack written for `from`. */
export async function draftOf(
  context: RegistryContext,
  all: Version[],
  edit: SpecEdit,
  evals?: unknown,
): Promise<Draft> {
  const opened = edit.from === undefined ? undefined : await findVersion(context, edit.from);
  const from = opened?.definition.kind === "deployed" ? undefined : opened;
  const family = from ? familyOf(all, from.ref) : [];
  const latest = family.find(({ definition }) => definition.kind !== "deployed");
  const behind = from && latest && latest.ref !== from.ref;
  let merged = edit.definition;
  if (behind) {
    const sides = [from.definition, merged, latest.definition] as [Spec, Spec, Spec];
    const outcome = await mergeSpecs(context, sides);
    const cause = `${latest.author} has saved ${latest.ref} since ${from.ref}`;
    if (outcome.conflicts.length > 0) throw conflictRefusal(cause, outcome, latest.ref);
    merged = valid(Spec, outcome.merged);
  }
  const earlier = [latest, from].flatMap((one) => (one ? narrowing(one.definition) : []));
  const sent = narrowing(edit.definition);
  const { definition, warnings } = await withExamples(context, merged, earlier, sent);
  const shown = await preview(context, await draftMask(context, definition));
  await refuseFixedValues(context, definition);
  const { name } = shown.contract.tool;
  refuseTakenName(all, definition, name, latest && idOf(latest.ref));
  const added = opened && evals ? { ...opened, pack: fittingPack(evals, opened.contract) } : [];
  // What was opened may have a pack that the latest lacks, as may the mask under a new variant.
  const source = latest?.pack ? latest : definition.kind === "narrow" ? opened : from;
  const packed = [added, source ?? []].flat();
  const { pack, warnings: lost } = carriedPacks(packed, definition, shown.contract);
  const draft = { ...shown, definition, pack, warnings: [...warnings, ...lost] };
  if (!latest) return { ...draft, ref: `${newId(all, name, edit.id)}@${edit.version ?? "1.0.0"}` };

  const number = edit.version ?? nextVersion(family[0]!, shown.contract);
  const next = { ref: `${idOf(latest.ref)}@${number}` };
  // The next edit is merged with the highest version, so that must be the one with every change.
  if (familyOf([...family, next], next.ref)[0] !== next)
    throw refusedAt(409, ["version"], `The version must be higher than that of ${family[0]!.ref}.`);
  return {
    ...draft,
    ref: same(definition, latest.definition) ? latest.ref : next.ref,
    ...(behind && { mergedWith: latest.ref }),
  };
}

/** Stores an edit as the next version. An edit that changes nothing gives the latest one. */
export async function saveEdit(
  context: RegistryContext,
  edit: SpecEdit,
  evals?: unknown,
): Promise<Omit<Draft, "pack"> & Omit<Version, "definition">> {
  const { store, source } = context;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const all = await store.versions();
    const draft = await draftOf(context, all, edit, evals);
    refuseErrors(draft.findings);
    const ref = valid(Ref, draft.ref);
    const family = familyOf(all, ref);
    const known = family.find((one) => one.ref === ref);
    const stored =
      (known && evals && draft.pack ? await attachPack(context, ref, draft.pack) : known) ??
      (await store.addNextVersion(
        { ...draft, pack: draft.pack, author: source.caller.id },
        family.length,
      ));
    if (stored) return { ...draft, ...stored, definition: draft.definition };
  }
  throw new Refused(409, "Others keep saving this tool. Nothing was saved, so try again.");
}
