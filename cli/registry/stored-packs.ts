import { problemText, readPack } from "../../shared/tooling.ts";
import type { PackFile, Shown, Version } from "../../shared/tooling.ts";
import { mcpUrl } from "../arguments.ts";
import type { Suite } from "../eval/plan.ts";
import { printable } from "../printable.ts";
import type { Registry } from "./remote.ts";

/** Each stored pack, once for each of these agents (default: all) whose live toolset has its version. */
export async function storedPacks(
  { ask, base, key }: Registry,
  agents: string[],
): Promise<Suite[]> {
  const live = (await ask<Shown[]>("/agents")).filter(({ status }) => status === "live");
  const unknown = agents.find((name) => !live.some(({ agent }) => agent === name));
  if (unknown) throw new Error(`No agent "${unknown}" has a live toolset.`);
  const chosen = live.filter(({ agent }) => agents.length === 0 || agents.includes(agent));
  const warn = (text: string): void => console.error(printable(`warning: ${text}`));
  const found: Suite[] = [];
  for (const { ref, hasPack } of await ask<{ ref: string; hasPack: boolean }[]>("/versions")) {
    if (!hasPack) continue;
    const users = chosen.flatMap((revision) =>
      revision.toolset.tools
        .filter(({ use, split }) => use === ref || split?.use === ref)
        .map(({ split }) => ({ revision, split })),
    );
    if (users.length === 0) {
      if (agents.length === 0) warn(`The pack of ${ref} is not run: no agent has that version.`);
      continue;
    }
    const stored = await ask<Version>(`/versions/${encodeURIComponent(ref)}`);
    const { value: pack, problems } = readPack(stored.pack);
    for (const { revision, split } of users) {
      const file = `${revision.agent}/${ref}`;
      const describe: PackFile["describe"] = (all) =>
        all.map((problem) => `${file}: ${problemText(problem)}`).join("\n");
      if (problems) throw new Error(describe(problems));
      const target = {
        url: mcpUrl(base, revision.agent),
        headers: key ? { authorization: `Bearer ${key}` } : undefined,
        fingerprint: revision.digest,
      };
      if (split)
        warn(`${file} is not run: the tool is split, so a trial could get either version.`);
      else found.push({ file, pack, describe, target });
    }
  }
  if (found.length === 0) throw new Error("No stored pack belongs to a tool of these agents.");
  return found;
}
