import * as v from "valibot";
import { canonical } from "../schema/canonical.ts";
import type { RegistryContext } from "./context.ts";
import { refuseFixedValues } from "./fixed-values.ts";
import {
  AgentName,
  basesOf,
  familyOf,
  FORMAT,
  lastLive,
  Ref,
  Refused,
  Spec,
  Toolset,
} from "./records.ts";
import { publishToolset } from "./toolsets.ts";
import { attachPack, publishVersion } from "./versions.ts";

export const Export = v.object({
  format: v.literal(FORMAT, `must be ${FORMAT}; a later one needs a later toolmask`),
  versions: v.array(
    v.object({
      ref: Ref,
      definition: v.variant("kind", [v.object({ kind: v.literal("deployed") }), Spec]),
      pack: v.optional(v.unknown()),
      /** Set if a registry has stored it before. */
      created_at: v.optional(v.string()),
    }),
  ),
  revisions: v.array(
    v.object({
      agent: AgentName,
      number: v.number(),
      toolset: Toolset,
      live_at: v.nullable(v.string()),
    }),
  ),
});

export async function exportAll({ store }: RegistryContext): Promise<object> {
  return { format: FORMAT, versions: await store.versions(), revisions: await store.history() };
}

export interface Imported {
  name: string;
  status: string;
  error?: string;
  warning?: string;
}

/**
 * Publishes every spec and each agent's live toolset as the caller, so an import gets around no
 * check and no approval. What is refused is reported, and the rest goes on.
 */
export async function importAll(
  context: RegistryContext,
  { versions, revisions }: v.InferOutput<typeof Export>,
): Promise<Imported[]> {
  const results: Imported[] = [];
  const attempt = async (name: string, work: () => Promise<string>): Promise<void> => {
    try {
      results.push({ name, status: await work() });
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      results.push({ name, status: "refused", error: error.message });
    }
  };

  // What is there costs no further query, so a second run goes on where a first was cut off.
  const stored = new Map((await context.store.versions()).map((one) => [one.ref, one]));
  const waiting = new Map(versions.map((version) => [version.ref, version]));
  const add = async (ref: string): Promise<void> => {
    const version = waiting.get(ref);
    if (!waiting.delete(ref)) return;
    const { definition, pack, created_at } = version!;
    for (const base of basesOf(definition)) await add(base);
    const known = stored.get(ref);
    const isSpec = definition.kind !== "deployed";
    if (
      (!isSpec || canonical(known?.definition) === canonical(definition)) &&
      (!pack || canonical(known?.pack) === canonical(pack))
    )
      results.push({ name: ref, status: "unchanged" });
    else if (isSpec)
      await attempt(ref, async () => {
        // An export opens whole, with any mistake that it holds.
        if (!created_at) await refuseFixedValues(context, definition);
        await publishVersion(context, ref, definition, pack);
        return "stored";
      });
    else await attempt(ref, () => attachPack(context, ref, pack).then(() => "stored"));
  };
  for (const { ref } of versions) await add(ref);
  for (const result of results.filter(({ status }) => status === "stored")) {
    const family = familyOf([...stored.values()], result.name);
    if (family[0]?.pack && !versions.find(({ ref }) => ref === result.name)!.pack)
      result.warning = `It has no eval pack, and ${family[0].ref} has one. Copy that to this version to keep it.`;
  }

  for (const { agent, number, toolset } of lastLive(revisions)) {
    await attempt(agent, async () => {
      const parent = (await context.store.live(agent))?.number ?? 0;
      return (
        await publishToolset(context, agent, {
          toolset,
          parent,
          note: `Import of revision ${number}`,
        })
      ).status;
    });
  }
  return results;
}
