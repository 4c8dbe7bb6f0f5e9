import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Miniflare } from "miniflare";
import { unstable_splitSqlQuery } from "wrangler";
import type { Worker } from "../project/config.ts";
import { readTextFile } from "../read-text-file.ts";

export interface Migrations {
  binding: string;
  table: string;
  folder: string;
}

/** The Worker's D1 databases that have a folder of migrations. */
export function migrationsOf(root: string, { name, config }: Worker): Migrations[] {
  return config.d1_databases.flatMap(({ binding, migrations_dir, migrations_table }) => {
    const folder = resolve(root, migrations_dir ?? "migrations");
    if (existsSync(folder))
      return [{ binding, folder, table: migrations_table ?? "d1_migrations" }];
    if (migrations_dir === undefined) return [];
    throw new Error(`${name}: migrations_dir of ${binding} is ${folder}, which does not exist.`);
  });
}

export function migrationFiles(folder: string): string[] {
  return readdirSync(folder)
    .filter((file) => file.endsWith(".sql"))
    .sort(new Intl.Collator("en", { numeric: true }).compare);
}

/** Applies what is new, and records it in wrangler's own table, so that either tool can follow the other. */
export async function migrate(miniflare: Miniflare, root: string, worker: Worker): Promise<void> {
  for (const { binding, folder, table } of migrationsOf(root, worker)) {
    const db = await miniflare.getD1Database(binding, worker.service);
    const log = `"${table.replaceAll('"', '""')}"`;
    await db.exec(
      `CREATE TABLE IF NOT EXISTS ${log} (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL)`,
    );
    const applied: unknown[] = (await db.prepare(`SELECT name FROM ${log}`).raw()).flat();
    const files = migrationFiles(folder).filter((file) => !applied.includes(file));
    for (const file of files) {
      const path = join(folder, file);
      const queries = unstable_splitSqlQuery(readTextFile(path));
      const record = db.prepare(`INSERT INTO ${log} (name) VALUES (?)`).bind(file);
      await db.batch([...queries.map((sql) => db.prepare(sql)), record]).catch((error: Error) => {
        throw new Error(`Migration ${path} failed: ${error.message}`);
      });
    }
  }
}
