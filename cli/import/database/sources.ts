import { dirname } from "node:path";
import type { CatalogTable } from "../../database/catalog.ts";
import { d1Catalog } from "../../database/d1-catalog.ts";
import { postgresCatalog } from "../../database/postgres-catalog.ts";
import { withD1 } from "../../database/with-d1.ts";
import type { D1Entry } from "../../database/with-d1.ts";
import { withPostgres } from "../../database/with-postgres.ts";
import { connectionVariable } from "../../local/hyperdrive.ts";
import { printable } from "../../printable.ts";
import { readRawConfig } from "../../project/config.ts";
import { findConfig } from "../../project/find-config.ts";
import { kebab, snake, some } from "../text.ts";
import type { DatabaseOptions } from "./options.ts";
import { postgresUrl } from "./postgres-url.ts";

export const NO_ID = "<id>";

export interface Source {
  driver: "postgres" | "d1";
  /** In kebab-case. */
  name: string;
  tables: CatalogTable[];
  /** The schema whose tables need no schema before their name. */
  schema?: string;
  /** The list in a Worker's configuration that binds it, and its entry there. */
  bindings: "hyperdrive" | "d1_databases";
  entry: { binding: string; [setting: string]: unknown };
  secrets: Record<string, string>;
}

function nameFor(database: string, { name }: DatabaseOptions): string {
  const own = kebab(database).slice(0, 40).replace(/-$/, "");
  return name ? kebab(name) : /^[a-z]/.test(own) ? own : "database";
}

async function fromPostgres(text: string, options: DatabaseOptions): Promise<Source> {
  const { url, database, schema } = postgresUrl(text);
  const name = nameFor(database, options);
  // Named after the database, since all Workers share .dev.vars.
  const binding = `${snake(name).toUpperCase()}_DB`;
  return {
    driver: "postgres",
    name,
    schema,
    tables: await withPostgres(url, postgresCatalog),
    bindings: "hyperdrive",
    entry: { binding, id: NO_ID },
    secrets: { [connectionVariable(binding)]: url },
  };
}

export const d1Identity = (entry: Partial<D1Entry>): string | undefined =>
  entry.preview_database_id ?? entry.database_id ?? entry.binding;

async function fromD1(wanted: string, options: DatabaseOptions): Promise<Source> {
  const configPath = findConfig(options.config);
  const raw = readRawConfig(configPath);
  const all = [raw, ...Object.values(raw.env ?? {})].flatMap((one) => one.d1_databases ?? []);
  const found = all.filter(({ binding, database_name }) =>
    [binding, database_name].includes(wanted),
  );
  if (new Set(found.map(d1Identity)).size !== 1) {
    const known = some([...new Set(all.map((one) => `d1:${one.database_name ?? one.binding}`))]);
    const count = found.length > 0 ? "more than one" : "no";
    throw new Error(
      printable(`${configPath} has ${count} D1 database ${wanted}. It has: ${known}.`),
    );
  }
  const { remote: _, ...entry } = found.find((one) => one.migrations_dir) ?? found[0]!;
  return {
    driver: "d1",
    name: nameFor(entry.database_name ?? entry.binding, options),
    tables: await withD1(dirname(configPath), entry, d1Catalog),
    bindings: "d1_databases",
    entry,
    secrets: {},
  };
}

export function readSource(source: string, options: DatabaseOptions): Promise<Source> {
  const [, binding] = /^\s*d1:(?:\/\/)?(.*)/is.exec(source) ?? [];
  return binding === undefined ? fromPostgres(source, options) : fromD1(binding.trim(), options);
}
