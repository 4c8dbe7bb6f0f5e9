import type { CatalogTable } from "../../database/catalog.ts";
import { printable } from "../../printable.ts";
import { snake, some } from "../text.ts";
import { whySensitiveTable } from "./sensitive.ts";

/** Each table's name is in four tools, and in the answer that a model reads first. */
const MAX_UNASKED = 30;
const BOOKKEEPING =
  /(^|_)migrations?(_lock)?$|^(ar_internal_metadata|alembic_version|flyway_schema_history|databasechangelog(lock)?|goose_db_version|sequelize_meta)$/;

export interface Choice {
  chosen: CatalogTable[];
  /** Why each of the others is not, by its name. */
  skipped: Map<string, string>;
}

/** The tables that a name stands for. A wildcard reaches another schema only by naming it. */
export function matching(tables: CatalogTable[], pattern: string, home: Home): CatalogTable[] {
  const parts = pattern.split("*").map((part) => part.replace(/[$()+.?[\\\]^{|}]/g, "\\$&"));
  const namesOf = (table: CatalogTable): string[] => [
    ...(pattern.includes(".") ? [`${table.schema}.${table.bareName}`] : []),
    ...(home(table) ? [table.bareName] : []),
  ];
  const [exact, anyCase] = ["s", "is"].map((flags) => {
    const regex = new RegExp(`^${parts.join(".*")}$`, flags);
    return tables.filter((table) => namesOf(table).some((name) => regex.test(name)));
  });
  if (anyCase!.length > 0) return exact!.length > 0 ? exact! : anyCase!;
  throw new Error(`No table is named ${printable(pattern)}. To see them all, pass --list.`);
}

export type Home = (table: CatalogTable) => boolean;

/** The tables that need no schema before their name. Another schema may be another customer's. */
export function homeOf(tables: CatalogTable[], schema?: string): Home {
  if (schema) return (table) => table.schema === schema;
  const own = tables.filter(({ kind }) => kind !== "internal");
  const alone = new Set(own.map((table) => table.schema)).size === 1;
  return ({ visible }) => visible || alone;
}

/** Why a table is drafted only when it is named in full. */
function whyOnlyByName(table: CatalogTable): string | undefined {
  if (table.kind === "internal" || BOOKKEEPING.test(snake(table.bareName)))
    return "kept by a tool, not by the app";
  if (table.kind === "view")
    return "a view or a virtual table, which may show any column under another name";
  return whySensitiveTable(table);
}

function label({ name, kind, columns }: CatalogTable): string {
  const text = `${name}  ${kind === "view" ? "view, " : ""}${columns.length} columns`;
  return printable(text.replaceAll("\n", " "));
}

export function printTables(tables: CatalogTable[]): void {
  for (const table of tables) if (table.kind !== "internal") console.log(label(table));
}

async function pickTables(tables: CatalogTable[]): Promise<CatalogTable[]> {
  const offered = tables.filter(({ kind }) => kind !== "internal");
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    const names = printable(some(offered.map(({ name }) => name)));
    throw new Error(
      `Choose among the ${offered.length} tables with --tables, as in --tables 'orders,order_*'. They are: ${names}. To see them all, pass --list.`,
    );
  }
  const { autocompleteMultiselect, isCancel } = await import("@clack/prompts");
  const picked = await autocompleteMultiselect({
    message: "Which tables may the model read?",
    required: true,
    maxItems: 12,
    options: offered.map((table, value) => ({ value, label: label(table) })),
  });
  if (isCancel(picked)) throw new Error("Cancelled. Nothing was written.");
  return offered.filter((_, at) => picked.includes(at));
}

export async function chooseTables(
  tables: CatalogTable[],
  home: Home,
  patterns?: string[],
): Promise<Choice> {
  const reached = patterns?.flatMap((one) => matching(tables, one, home)) ?? tables.filter(home);
  const named = (patterns ?? [])
    .filter((one) => !one.includes("*"))
    .flatMap((one) => matching(tables, one, home));
  const choice: Choice = { chosen: [], skipped: new Map() };
  for (const table of tables) {
    const unreached = patterns ? "" : "in another schema";
    const why = reached.includes(table) ? whyOnlyByName(table) : unreached;
    if (why === undefined || named.includes(table)) choice.chosen.push(table);
    else if (why && table.kind !== "internal")
      choice.skipped.set(table.name, `${why}. To draft it, name it in --tables`);
  }
  const { length } = choice.chosen;
  if (patterns || (length > 0 && length <= MAX_UNASKED)) return choice;
  return { chosen: await pickTables(tables), skipped: new Map() };
}
