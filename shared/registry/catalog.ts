import { collection } from "../compose/collection/collection.ts";
import { LIMITS } from "../compose/collection/scan.ts";
import { combine } from "../compose/combine/combine.ts";
import { narrow } from "../compose/narrow/narrow.ts";
import { toTool } from "../mask/tool.ts";
import type { Mask } from "../mask/types.ts";
import { differences } from "../schema/diff.ts";
import { specRefusal } from "./problems.ts";
import { basesOf, Refused } from "./records.ts";
import type { Contract, Definitions, Spec } from "./records.ts";

// Specs over specs multiply: without a bound, ten small ones could make a million calls.
const MAX_PARTS = 100;
// A collection calls its base once for each page.
const MAX_CALLS = 200;

interface Built {
  mask: Mask;
  parts: number;
  /** The most calls of deployed masks that one call makes. */
  calls: number;
}

export function refOf({ name, version }: Mask): string {
  return `${name}@${version}`;
}

export function contractOf(mask: Mask): Contract {
  const { effect, labels, scopes } = mask;
  const system = [...new Set(mask.systemArgs.map(([name]) => name))];
  return {
    tool: toTool(mask),
    output: mask.output.json,
    ...(mask.onRequest && { fieldsArgument: mask.onRequest.argument }),
    effect,
    labels,
    scopes,
    system,
    confirms: Boolean(mask.confirm),
  };
}

/** The first few places where a mask no longer keeps the contract that was recorded for it. */
export function contractChanges(recorded: Contract, mask: Mask): string[] {
  const settled = ({ labels, scopes, system, ...rest }: Contract): object => ({
    ...rest,
    labels: labels.toSorted(),
    scopes: scopes.toSorted(),
    system: system.toSorted(),
  });
  return differences(settled(recorded), settled(contractOf(mask)))
    .slice(0, 5)
    .map(({ path }) => path.join("."));
}

function pagesOf({ kind, spec }: Spec): number {
  return kind === "collection" && spec.pages ? (spec.limits?.pages ?? LIMITS.pages) : 1;
}

function maskOf({ kind, spec }: Spec, version: string, bases: [ref: string, mask: Mask][]): Mask {
  if (kind === "combine") return combine({ ...spec, version }, Object.fromEntries(bases));
  const [, base] = bases[0]!;
  return kind === "narrow"
    ? narrow(base, { ...spec, version })
    : collection(base, { ...spec, version });
}

/** Makes the masks of `definitions` on demand, over those that the Worker bundles. */
export function builder(
  deployed: ReadonlyMap<string, Mask>,
  definitions: Definitions,
): (ref: string) => Mask {
  const built = new Map<string, Built>();
  const build = (ref: string, depth: number): Built => {
    const definition = Object.hasOwn(definitions, ref) ? definitions[ref]! : undefined;
    if (!definition) throw new Refused(422, `There is no version ${ref}.`);
    if (definition.kind === "deployed") {
      if (!deployed.has(ref))
        throw new Refused(422, `${ref} is no longer deployed in this gateway.`);
      return { mask: deployed.get(ref)!, parts: 1, calls: 1 };
    }
    if (built.has(ref)) return built.get(ref)!;
    const bases =
      depth < MAX_PARTS
        ? basesOf(definition).map((base) => [base, build(base, depth + 1)] as const)
        : undefined;
    const parts = bases?.reduce((sum, [, base]) => sum + base.parts, 1) ?? Infinity;
    if (!bases || parts > MAX_PARTS)
      throw new Refused(422, `${ref} is made of over ${MAX_PARTS} masks, or of itself.`);
    const calls = bases.reduce((sum, [, base]) => sum + base.calls, 0) * pagesOf(definition);
    if (calls > MAX_CALLS)
      throw new Refused(
        422,
        `${ref} could make ${calls} calls of deployed masks, and may make ${MAX_CALLS}. Lower \`limits.pages\`.`,
      );

    const [id, number] = ref.split("@") as [string, string];
    const name = definition.spec.name ?? bases[0]![1].mask.name;
    // Variants often keep their base's name, so audit records tell them apart by the version.
    const version = id === name ? number : `${number}+${id}`;
    try {
      const mask = maskOf(
        definition,
        version,
        bases.map(([base, one]) => [base, one.mask]),
      );
      return built.set(ref, { mask, parts, calls }).get(ref)!;
    } catch (error) {
      throw specRefusal(error as Error, definition);
    }
  };
  return (ref) => build(ref, 0).mask;
}
