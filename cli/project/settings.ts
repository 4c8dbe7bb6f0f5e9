import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { readToml } from "./read-toml.ts";

export const SETTINGS_FILE = "toolmask.toml";

/** The top-level tables. Each is validated by the command that reads it. */
const TABLES = ["targets", "check"] as const;

export function settingsPath(root: string): string {
  return join(root, SETTINGS_FILE);
}

function describe(table: string, issue: v.BaseIssue<unknown>): string {
  const key = [table, ...(issue.path ?? []).map(({ key }) => String(key))].join(".");
  if (issue.type === "strict_object" && issue.path?.at(-1)?.origin === "key") {
    return `${key} ${issue.expected === "never" ? "is not a known key" : "is missing"}.`;
  }
  return `${key}: ${issue.message}`;
}

/** One top-level table of toolmask.toml, empty when absent. `v.strictObject` refuses unknown keys. */
export function readTable<Schema extends v.GenericSchema>(
  root: string,
  table: (typeof TABLES)[number],
  schema: Schema,
): v.InferOutput<Schema> {
  const path = settingsPath(root);
  const settings = existsSync(path) ? readToml(path) : {};
  const unknown = Object.keys(settings).find((key) => !TABLES.some((known) => known === key));
  if (unknown !== undefined) {
    throw new Error(`${path}: ${unknown} is not a known table. Use ${TABLES.join(" or ")}.`);
  }
  const result = v.safeParse(schema, settings[table] ?? {});
  if (result.success) return result.output;
  throw new Error(result.issues.map((issue) => `${path}: ${describe(table, issue)}`).join("\n"));
}
