import { combine } from "../compose/combine/combine.ts";
import { narrow } from "../compose/narrow/narrow.ts";
import { toTool } from "../mask/tool.ts";
import type { Mask } from "../mask/types.ts";
import { differences } from "../schema/diff.ts";
import { basesOf, Refused } from "./records.ts";
import type { Contract, Definitions } from "./records.ts";

// Specs over specs multiply: without a bound, ten small ones could make a million calls.
const MAX_PARTS = 100;

export function refOf({ name, version }: Mask): string {
  return `${name}@${version}`;
}

export function contractOf(mask: Mask): Contract {
  const { effect, labels, scopes } = mask;
  const system = [...new Set(mask.systemArgs.map(([name]) => name))];
  return {
    tool: toTool(mask),
    output: mask.output.json,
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

/** Makes the masks of `definitions` on demand, over those that the Worker bundles. */
export function builder(
  deployed: ReadonlyMap<string, Mask>,
  definitions: Definitions,
): (ref: string) => Mask {
  const built = new Map<string, { mask: Mask; parts: number }>();
  const build = (ref: string, depth: number): { mask: Mask; parts: number } => {
    const definition = Object.hasOwn(definitions, ref) ? definitions[ref]! : undefined;
    if (!definition) throw new Refused(422, `There is no version ${ref}.`);
    if (definition.kind === "deployed") {
      if (!deployed.has(ref))
        throw new Refused(422, `${ref} is no longer deployed in this gateway.`);
      return { mask: deployed.get(ref)!, parts: 1 };
    }
    if (built.has(ref)) return built.get(ref)!;
    const bases =
      depth < MAX_PARTS
        ? basesOf(definition).map((base) => [base, build(base, depth + 1)] as const)
        : undefined;
    const parts = bases?.reduce((sum, [, base]) => sum + base.parts, 1) ?? Infinity;
    if (!bases || parts > MAX_PARTS)
      throw new Refused(422, `${ref} is made of over ${MAX_PARTS} masks, or of itself.`);

    const [id, number] = ref.split("@") as [string, string];
    const name = definition.spec.name ?? bases[0]![1].mask.name;
    // Variants often keep their base's name, so audit records tell them apart by the version.
    const version = id === name ? number : `${number}+${id}`;
    try {
      const mask =
        definition.kind === "narrow"
          ? narrow(bases[0]![1].mask, { ...definition.spec, version })
          : combine(
              { ...definition.spec, version },
              Object.fromEntries(bases.map(([base, one]) => [base, one.mask])),
            );
      return built.set(ref, { mask, parts }).get(ref)!;
    } catch (error) {
      throw new Refused(422, (error as Error).message);
    }
  };
  return (ref) => build(ref, 0).mask;
}
