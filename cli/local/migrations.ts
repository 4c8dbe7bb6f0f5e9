import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { getD1MigrationFiles, splitSqlQuery } from "@cloudflare/workers-utils";
import { applyD1Migrations } from "@cloudflare/workers-utils/apply-d1-migrations";
import type { Miniflare } from "miniflare";
import type { Worker } from "../project/config.ts";
import { readTextFile } from "../read-text-file.ts";

export interface Migrations {
  binding: string;
  table?: string;
  /** In the order in which they apply. */
  files: { name: string; filePath: string }[];
}

/** The Worker's D1 databases that have a folder of migrations. */
export function migrationsOf(root: string, { name, config }: Worker): Migrations[] {
  return config.d1_databases.flatMap((database) => {
    const {
      binding,
      migrations_dir: migrationsDir,
      migrations_pattern: migrationsPattern,
    } = database;
    if (migrationsDir === undefined && migrationsPattern !== undefined)
      throw new Error(
        `${name}: ${binding} has migrations_pattern, so it needs migrations_dir too.`,
      );
    const folder = resolve(root, migrationsDir ?? "migrations");
    if (existsSync(folder)) {
      const files = getD1MigrationFiles({ projectPath: root, migrationsDir, migrationsPattern });
      return [{ binding, table: database.migrations_table, files }];
    }
    if (migrationsDir === undefined) return [];
    throw new Error(`${name}: migrations_dir of ${binding} is ${folder}, which does not exist.`);
  });
}

/** Applies what is new with wrangler's own code, so that either tool can follow the other. */
export async function migrate(miniflare: Miniflare, root: string, worker: Worker): Promise<void> {
  for (const { binding, table, files } of migrationsOf(root, worker)) {
    const db = await miniflare.getD1Database(binding, worker.service);
    const all = files.map(({ name, filePath }) => {
      return { name, filePath, queries: splitSqlQuery(readTextFile(filePath)) };
    });
    await applyD1Migrations(db, all, table).catch(async () => {
      // The error names no file. The one that failed was rolled back, so alone it fails again.
      for (const one of all) {
        await applyD1Migrations(db, [one], table).catch((error: Error) => {
          throw new Error(`Migration ${one.filePath} failed: ${error.message}`);
        });
      }
    });
  }
}
