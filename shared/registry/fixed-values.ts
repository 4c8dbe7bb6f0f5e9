import { editTree, toBase } from "../compose/narrow/edits.ts";
import { guard } from "../policy/guard.ts";
import type { Guard } from "../mask/types.ts";
import { splitPath } from "../schema/field-path.ts";
import type { RegistryContext } from "./context.ts";
import { refusedAt } from "./problems.ts";
import { basesOf } from "./records.ts";
import type { Definition, Spec } from "./records.ts";

/**
 * Refuses a fixed value that a guard of the spec, or of what it is built on, would refuse in every
 * call. A gateway does not ask this, so that such a spec of the past takes no whole agent down.
 */
export async function refuseFixedValues(context: RegistryContext, draft: Spec): Promise<void> {
  if (draft.kind !== "narrow") return;
  const definitions = await context.store.definitions(basesOf(draft));

  // Guards that are code, or that read a system value, can be judged only in a call.
  const refusal = async (guards: readonly Guard[], input: unknown): Promise<string | undefined> => {
    for (const one of guards.filter(({ reads }) => reads?.argument && !reads.system.length)) {
      const prompt = await one({ input, system: {} } as Parameters<Guard>[0]);
      if (prompt) return prompt;
    }
    return undefined;
  };
  const refusalUnder = async (
    layer: Definition | undefined,
    input: unknown,
  ): Promise<string | undefined> => {
    if (layer?.kind !== "narrow") return undefined;
    const given = Object.entries(layer.spec.arguments ?? {});
    // The draft's fixed value has its base's name already, and no other value of its own counts.
    const filled = layer === draft ? input : toBase(input, editTree(Object.fromEntries(given)), {});
    const guards = [
      ...given.flatMap(([path, own]) => [own.guard ?? []].flat().map((rule) => guard(path, rule))),
      ...(context.deployed.get(layer.base)?.guards ?? []),
    ];
    return (await refusal(guards, filled)) ?? refusalUnder(definitions[layer.base], filled);
  };

  for (const [key, { fixed }] of Object.entries(draft.spec.arguments ?? {})) {
    if (fixed === undefined) continue;
    const input = splitPath(key).reduceRight<unknown>((value, name) => ({ [name]: value }), fixed);
    const prompt = await refusalUnder(draft, input);
    if (!prompt) continue;
    const message = `A guard refuses the fixed value of "${key}", so every call would fail: ${prompt}`;
    throw refusedAt(422, ["spec", "arguments", key, "fixed"], message);
  }
}
