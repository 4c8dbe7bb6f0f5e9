import type { Mask } from "../mask/types.ts";
import { TRIFECTA } from "../policy/taint-rules.ts";
import { canonical } from "../schema/canonical.ts";
import { sha256 } from "../util/sha256.ts";
import { declaredAudience } from "./audiences.ts";
import { found } from "./finding.ts";
import type { CheckedToolset, Finding } from "./finding.ts";
import type { Stated } from "./policy.ts";

export const BUILT_IN_TRAITS = [...TRIFECTA, "write", "trifecta"];

interface Holder {
  worker: string;
  mask: Mask;
}

/** The masks that have a label, or that write. For "trifecta", one for each label, or none. */
export function holders(toolsets: readonly CheckedToolset[], trait: string): Holder[] {
  if (trait === "trifecta") {
    const each = TRIFECTA.map((label) => holders(toolsets, label)[0]);
    return each.every((one) => one !== undefined) ? each : [];
  }
  const has = ({ labels, effect }: Mask): boolean =>
    labels.some((label) => label.toLowerCase() === trait) ||
    (trait === "write" && effect === trait);
  return toolsets.flatMap(({ name, masks = [] }) =>
    masks.filter(has).map((mask) => ({ worker: name, mask })),
  );
}

function named(all: Holder[]): string {
  return all.map(({ worker, mask }) => `${worker}/${mask.name}`).join(", ");
}

/** Each Worker through which these, in one agent's hands, could leak data with no check. */
export function trifectaFindings(together: readonly CheckedToolset[], agent?: string): Finding[] {
  const all = holders(together, "trifecta");
  if (all.length === 0) return [];
  const sources = TRIFECTA.map((label, at) => `${label} (${named([all[at]!])})`).join(", ");
  const apart = agent ? "" : " If no agent gets them together, say so in [check.agents].";
  return together.flatMap((toolset) => {
    const { name: worker, taint } = toolset;
    const own = TRIFECTA.filter((label) => holders([toolset], label).length > 0);
    // An observing Worker still records what it reads, but lets data out.
    const gap = taint ? taint.mode === "observe" && own.includes("egress") : own.length > 0;
    if (!gap) return [];
    return found(
      "trifecta",
      `It is ${own.join(" and ")} but ${taint ? "only observes taint" : "tracks nothing"}, and ${agent ? `agent ${agent} holds` : "the Workers together hold"} ${sources}.`,
      (taint
        ? 'Set `taint.mode` to "enforce".'
        : "Pass `state: conversations()` to serve(), or run `toolmask new --state`.") + apart,
      { worker, agent },
    );
  });
}

function reach(mask: Mask): object {
  const { name, version, labels, effect, scopes, drop } = mask;
  return {
    declared: { name, version, labels, effect, scopes, drop },
    confirms: Boolean(mask.confirm),
    guards: mask.guards?.length ?? 0,
    system: Object.entries(mask.system).map(([key, arg]) => [key, arg.header, arg.claim]),
    uses: Object.values(mask.uses).map((use) =>
      use.kind === "mask"
        ? reach(use)
        : [
            use.name,
            use.effect,
            use.labels,
            ...(use.audience ? [declaredAudience(use.audience)] : []),
          ],
    ),
  };
}

/** Names what a review covers: all that the model sees, and all that the masks declare. */
export async function digestOf(toolsets: readonly CheckedToolset[]): Promise<string> {
  const content = toolsets.map(({ name, tools, masks = [], instructions, taint }) => [
    name,
    { tools, instructions, taint, masks: masks.map(reach) },
  ]);
  return (await sha256(canonical(Object.fromEntries(content)))).slice(0, 32);
}

/** Holds one Worker, or one agent's Workers, to what `table` of the settings states. */
export async function statedFindings(
  toolsets: readonly CheckedToolset[],
  { forbid, review, reviewed }: Stated,
  table: string,
): Promise<Finding[]> {
  const findings = forbid.flatMap((trait) => {
    const all = holders(toolsets, trait);
    const broken = (some: Holder[], tool?: string): Finding =>
      found(
        "policy",
        `[${table}] forbids ${trait}, which comes from ${named(some)}.`,
        "Serve the tool elsewhere, or take out the operation that brings it.",
        { tool, worker: some.at(-1)!.worker },
      );
    if (trait === "trifecta") return all.length > 0 ? broken(all) : [];
    return all.map((one) => broken([one], one.mask.name));
  });
  const held = review.filter((trait) => holders(toolsets, trait).length > 0);
  if (held.length === 0) return findings;
  const digest = await digestOf(toolsets);
  if (reviewed?.digest.toLowerCase() === digest) return findings;
  const state = reviewed ? `it changed since ${reviewed.by} reviewed it` : "has no review";
  const message = `It holds ${held.join(" and ")}, which needs a review, and ${state}.`;
  const fix = `Have it reviewed, then set in [${table}]: reviewed = { digest = "${digest}", by = "<who>" }`;
  return [...findings, found("review", message, fix)];
}
