import { load } from "../../shared/tooling.ts";
import type { Contract, Definitions, Finding } from "../../shared/tooling.ts";
import { findingsAbout } from "../check/needs.ts";
import { queryDatabase } from "../deploy/wrangler.ts";
import { explain } from "../explain.ts";
import type { Project } from "../project/config.ts";
import type { LoadedWorker } from "../project/load.ts";

const { CURRENT } = await load.store();

const { builder, contractChanges, refOf } = await load.catalog();

interface Tables {
  0: { agent: string; number: number; live_at: string | null; definitions: string }[];
  1: { ref: string; kind: string; contract: string }[];
}

const QUERY = `${CURRENT}; SELECT ref, definition ->> 'kind' AS kind, contract FROM versions`;

function faults(worker: LoadedWorker, { 0: revisions, 1: rows }: Tables): Finding[] {
  const finding = findingsAbout(worker);
  const deployed = new Map(worker.served!.masks.map((mask) => [refOf(mask), mask]));
  const versions = new Map(rows.map((row) => [row.ref, row]));
  const pinners = new Map<string, string[]>();
  for (const { agent, number, live_at, definitions: text } of revisions) {
    const definitions: Definitions = JSON.parse(text);
    const build = builder(deployed, definitions);
    const broken = (ref: string): string[] => {
      if (definitions[ref]!.kind === "deployed" && !deployed.has(ref)) return [`removes ${ref}`];
      try {
        const recorded: Contract = JSON.parse(versions.get(ref)!.contract);
        const changes = contractChanges(recorded, build(ref));
        return changes.length > 0 ? [`changes ${ref} (${changes.join(", ")})`] : [];
      } catch (error) {
        return [`breaks ${ref} (${explain(error)})`];
      }
    };
    const refs = Object.keys(definitions);
    // What is built on a broken mask is broken too, and naming it would hide the cause.
    const causes = refs.filter((ref) => definitions[ref]!.kind === "deployed").flatMap(broken);
    for (const fault of causes.length > 0 ? causes : refs.flatMap(broken)) {
      const pinner = `${agent} (revision ${number}, ${live_at ? "live" : "pending"})`;
      pinners.set(fault, [...(pinners.get(fault) ?? []), pinner]);
    }
  }
  return [
    ...[...pinners].map(([fault, by]) =>
      finding(
        "error",
        `It ${fault}, which is pinned by ${by.join(", ")}.`,
        "Keep it in `masks` as it was, beside the new version, until no toolset pins it.",
      ),
    ),
    ...rows
      .filter(({ ref, kind }) => kind !== "deployed" && deployed.has(ref))
      .map(({ ref }) =>
        finding(
          "error",
          `It has ${ref}, which is a spec in its registry.`,
          "Give the mask another version.",
        ),
      ),
  ];
}

/** What deploying a gateway would break. It reads the database itself, so it needs no URL or key. */
export function pinFindings(project: Project, worker: LoadedWorker, dryRun?: boolean): Finding[] {
  const binding = worker.served?.registry?.needs[0]?.name;
  const finding = findingsAbout(worker);
  // A missing binding is a finding of its own.
  if (!binding || !worker.config.d1_databases.some((db) => db.binding === binding)) return [];
  if (dryRun)
    return [
      finding(
        "warning",
        "It is a gateway, and a dry run cannot check what its toolsets pin.",
        "A real deployment checks that before it changes anything.",
      ),
    ];
  try {
    const tables = queryDatabase(project, worker, binding, QUERY) as Tables | undefined;
    return tables ? faults(worker, tables) : [];
  } catch (error) {
    return [
      finding(
        "error",
        `It may break a toolset, since its registry cannot be read: ${explain(error)}`,
        "Deploy again once wrangler can read the database.",
      ),
    ];
  }
}
