import { found } from "../../../shared/tooling.ts";
import type { Finding, Reliance } from "../../../shared/tooling.ts";
import type { CatalogTable } from "../../database/catalog.ts";
import { d1Catalog } from "../../database/d1-catalog.ts";
import { postgresCatalog } from "../../database/postgres-catalog.ts";
import { withD1 } from "../../database/with-d1.ts";
import { withPostgres } from "../../database/with-postgres.ts";
import { localConnection } from "../../local/hyperdrive.ts";
import type { Project } from "../../project/config.ts";
import type { LoadedWorker } from "../../project/load.ts";
import { tableFaults } from "./allow-list.ts";
import type { Dialect } from "./allow-list.ts";
import { d1Dialect } from "./d1-dialect.ts";
import { postgresDialect } from "./postgres-dialect.ts";

type Use = [reliance: Reliance, tool: string];

/** What the Worker's masks expect of databases, each with the first tool that does. */
function usesOf({ served }: LoadedWorker): Use[] {
  const uses = new Map<Reliance, string>();
  for (const { name, operations } of served?.masks ?? []) {
    for (const operation of operations) {
      const { relies } = operation as { relies?: Reliance };
      if (relies && !uses.has(relies)) uses.set(relies, name);
    }
  }
  return [...uses];
}

async function compare(uses: Use[], catalog: CatalogTable[], dialect: Dialect): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [{ tables = [], statement }, tool] of uses) {
    for (const table of tables) {
      for await (const { level, message, fix } of tableFaults(table, tables, catalog, dialect))
        findings.push(found("database", message, fix, { level, argument: table.name }));
    }
    if (statement === undefined) continue;
    await dialect.prepare(statement).catch(({ message }: Error) => {
      const reason = message.replace(/^D1_ERROR: | at offset \d+|: SQLITE_\w+.*$/g, "");
      const fix = "Correct the statement or its `row`, or migrate the database.";
      findings.push(
        found("database", `The database refuses a statement: ${reason}.`, fix, { tool }),
      );
    });
  }
  return findings;
}

async function bindingFindings(
  project: Project,
  worker: LoadedWorker,
  binding: string,
  uses: Use[],
): Promise<Finding[]> {
  const { config } = worker;
  const d1 = config.d1_databases.find((one) => one.binding === binding);
  if (d1)
    return withD1(project.root, d1, async (db) =>
      compare(uses, await d1Catalog(db), d1Dialect(db)),
    );
  const hyperdrive = config.hyperdrive.find((one) => one.binding === binding);
  if (!hyperdrive) throw new Error("It is bound to no D1 database or Hyperdrive.");
  return withPostgres(localConnection(project, worker, hyperdrive), async (session) =>
    compare(uses, await postgresCatalog(session), postgresDialect(session)),
  );
}

/** Holds each allow-list and statement against the database that local runs use. */
export async function liveFindings(project: Project, workers: LoadedWorker[]): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const worker of workers) {
    for (const [binding, uses] of Map.groupBy(usesOf(worker), ([one]) => one.binding)) {
      const own = await bindingFindings(project, worker, binding, uses).catch(
        ({ message }: Error) => [
          found(
            "database",
            `${binding} was not checked. ${message}`,
            "Mend that, or leave out --live.",
          ),
        ],
      );
      findings.push(...own.map((finding) => ({ ...finding, worker: worker.name })));
    }
  }
  return findings;
}
