import { differences } from "../schema/diff.ts";
import { found } from "./finding.ts";
import type { CheckedToolset, Finding } from "./finding.ts";

/** By Worker, tool and version, the tool as it was listed. Old versions stay, so none is reused. */
export type Contracts = Record<string, Record<string, Record<string, object>>>;

function own<Value>(record: Record<string, Value> | undefined, key: string): Value | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

function versioned({ tools, masks = [], gateway }: CheckedToolset): [string, string, object][] {
  // A gateway may hold two versions of one name.
  if (gateway)
    return tools.map(({ name, ...contract }, at) => [name, masks[at]!.version, contract]);
  const versions = new Map(masks.map(({ name, version }) => [name, version]));
  return tools
    .filter(({ name }) => versions.has(name))
    .map(({ name, ...contract }) => [name, versions.get(name)!, contract]);
}

export function contractFindings(toolset: CheckedToolset, contracts: Contracts): Finding[] {
  return versioned(toolset).flatMap(([tool, version, contract]) => {
    const recorded = own(own(contracts, toolset.name), tool)?.[version];
    if (!recorded) {
      const message = `Version ${version} is not recorded, so a change to it would go unnoticed.`;
      return found("unrecorded", message, "Run: toolmask check --record", { tool });
    }
    const changed = differences(recorded, contract);
    if (changed.length === 0) return [];
    const places = changed.slice(0, 5).map(({ path }) => path.join("."));
    const effect = changed.some(({ breaking }) => breaking) ? " That may break its callers." : "";
    const more = changed.length > 5 ? ` and ${changed.length - 5} more` : "";
    return found(
      "contract",
      `What the model sees changed under version ${version}: ${places.join(", ")}${more}.${effect}`,
      "Undo the change, or raise the mask's `version` and run: toolmask check --record",
      { tool },
    );
  });
}

/** Adds the versions that are new. One that is recorded is never replaced. */
export function withContracts(
  contracts: Contracts,
  toolsets: readonly CheckedToolset[],
): Contracts {
  const next = { ...contracts };
  for (const toolset of toolsets) {
    for (const [tool, version, contract] of versioned(toolset)) {
      const tools = own(next, toolset.name);
      const versions = own(tools, tool);
      const kept = { ...versions, [version]: versions?.[version] ?? contract };
      next[toolset.name] = { ...tools, [tool]: kept };
    }
  }
  return next;
}
