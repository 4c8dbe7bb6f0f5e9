import { basename } from "node:path";
import type { Project } from "../project/config.ts";
import { keysIn } from "../project/keys.ts";
import type { Claim, Derived } from "./derived.ts";

/** All that two targets have in common, and any key that a target shares with wrangler.toml. */
export function overlaps(project: Project, targets: Map<string, Derived[]>): string[] {
  const localKeys = project.workers
    .flatMap(({ name, config }) => keysIn(name, config.vars))
    .map(({ sha256 }): Claim => ({ kind: "key", name: sha256 }));
  const owners: [string, Claim[]][] = [
    [basename(project.configPath), localKeys],
    ...[...targets].map(([name, workers]): [string, Claim[]] => [
      `target ${name}`,
      workers.flatMap(({ claims }) => claims),
    ]),
  ];
  const taken = new Map<string, { owner: string; account?: string }[]>();
  const found = new Set<string>();
  for (const [owner, claims] of owners) {
    for (const { kind, name, account } of claims) {
      const id = `${kind} ${name}`.toLowerCase();
      const holders = taken.get(id) ?? [];
      // An account that is not stated may be any account.
      const other = holders.find(
        (held) => held.owner !== owner && (!held.account || !account || held.account === account),
      );
      const shown = kind === "key" ? name.slice(0, 8) : name;
      if (other)
        found.add(`${other.owner} and ${owner} share ${kind} ${shown}. Give each its own.`);
      holders.push({ owner, account });
      taken.set(id, holders);
    }
  }
  return [...found];
}
