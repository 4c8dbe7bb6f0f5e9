// The code is laid out here, since a new project has no formatter until it is installed.
import type { CatalogColumn } from "../../database/catalog.ts";
import { camel, capital, kebab, literal, sentences, snake, some, words } from "../text.ts";
import type { Plan } from "./plan.ts";
import type { TableDraft } from "./table-draft.ts";

const WIDTH = 100;
const MAX_VALUES = 30;

export interface Names {
  /** In kebab-case, for files. */
  name: string;
  worker: string;
  driver: "postgres" | "d1";
  binding: string;
}

export const exportName = (name: string): string => `explore${capital(camel(name))}`;

export function tenantHeader(column: string): string {
  const name = kebab(column);
  return `x-${name === "id" || !name ? "tenant-id" : name}`;
}

/** In the quotes that need fewer escapes, as a formatter would write it. */
function quoted(text: string): string {
  const code = literal(text);
  if (text.split('"').length <= text.split("'").length) return code;
  const swapped = (found: string): string =>
    found === "'" ? "\\'" : found === '\\"' ? '"' : found;
  return `'${code.slice(1, -1).replace(/\\.|'/g, swapped)}'`;
}

const IDENTIFIER = /^[\p{ID_Start}_][\p{ID_Start}\d_$]*$/u;
const key = (name: string): string => (IDENTIFIER.test(name) ? name : quoted(name));
const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
const list = (names: string[]): string => `[${names.map(quoted).join(", ")}]`;

/** A member that is an object or a list, on one line if that fits. Each item is its lines. */
function member(name: string, brackets: "{}" | "[]", items: string[][], depth: number): string[] {
  const [open, close] = brackets;
  const inner = items.map(([first]) => first!.slice(0, -1)).join(", ");
  const line = `${key(name)}: ${open}${open === "{" ? ` ${inner} ` : inner}${close},`;
  if (items.every(({ length }) => length === 1) && depth * 2 + line.length <= WIDTH) return [line];
  return [`${key(name)}: ${open}`, ...indented(items.flat()), `${close},`];
}

function comment(text: string, depth: number): string[] {
  const room = WIDTH - depth * 2 - 3;
  return text
    .match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, "gu"))!
    .map((line) => `// ${line}`);
}

/** With no comment, its first columns tell a model more than its name does. */
function describeTable({ table, listed, key, relations }: TableDraft): string {
  const links = [...key, ...relations.flatMap(({ by }) => by)];
  const held = [...relations, ...listed.filter(({ name }) => !links.includes(name))];
  const title = capital(words(table.bareName).join(" ") || table.bareName);
  const names = some(
    held.map(({ name }) => name),
    6,
  );
  return (
    sentences(table.comment, 200) || (held.length > 0 ? `${title}, with ${names}.` : `${title}.`)
  );
}

function describeColumn(draft: TableDraft, column: CatalogColumn): string {
  const values = column.values?.map((value) => value.slice(0, 80));
  const parts = [sentences(column.comment, 200), values && `One of: ${some(values, MAX_VALUES)}`];
  const [first, second] = parts.filter(Boolean);
  if (first) return second ? `${first.replace(/\.$/, "")}. ${second}` : first;
  const lossy = column.caveat && column.type === "text" && column.declared;
  // A key that makes no relation can still be looked up.
  const key = draft.table.foreignKeys.find(({ columns }) => columns.join() === column.name);
  const related = draft.relations.some(({ by }) => by.includes(column.name));
  return key && !related ? `${key.table}.${key.references[0]}` : lossy ? `${lossy}, as text` : "";
}

function columnLines(draft: TableDraft, column: CatalogColumn): string[] {
  const optional = column.nullable && !draft.key.includes(column.name);
  const type = quoted(`${column.type}${optional ? "?" : ""}`);
  const description = describeColumn(draft, column);
  if (!description) return [`${key(column.name)}: ${type},`];
  return member(column.name, "[]", [[`${type},`], [`${quoted(description)},`]], 4);
}

function tenantLines({ tenant, owner }: TableDraft, usual?: string): string[] {
  if (owner) return [`tenant: ${quoted(owner.name)},`];
  if (tenant === usual) return [];
  return [tenant ? `tenant: { ${key(tenant)}: tenant },` : "tenant: {},"];
}

function tableLines(draft: TableDraft, tenant?: string): string[] {
  const { table, listed, omitted } = draft;
  const description = quoted(describeTable(draft));
  const fits = description.length + "description: ,".length + 6 <= WIDTH;
  const relations = draft.relations.map(({ name, parent, by }) => [
    `${key(name)}: { table: ${quoted(parent.table.name)}, by: ${list(by)} },`,
  ]);
  const body = [
    ...(fits ? [`description: ${description},`] : ["description:", `  ${description},`]),
    `key: ${list(draft.key)},`,
    ...(omitted.size > 0
      ? comment(`Left out: ${[...omitted.keys()].map(key).join(", ")}.`, 3)
      : []),
    ...member(
      "columns",
      "{}",
      listed.map((column) => columnLines(draft, column)),
      3,
    ),
    ...(relations.length > 0 ? member("relations", "{}", relations, 3) : []),
    ...tenantLines(draft, tenant),
  ];
  return [`${key(table.name)}: {`, ...indented(body), "},"];
}

export function exploreCode({ tenant, drafts }: Plan, names: Names): string {
  const { name, worker, driver, binding } = names;
  const imports = [driver, "explore", "sql"].toSorted().join(", ");
  const options = [
    // A Worker that has another name may serve another database too.
    ...(worker === name ? [] : [`prefix: "${snake(name).slice(0, 30)}_",`]),
    tenant ? `tenant: { ${key(tenant)}: tenant },` : "tenant: {},",
    "tables: {",
    ...indented(drafts.flatMap((draft) => tableLines(draft, tenant))),
    "},",
  ];
  return `${tenant ? 'import { systemArg } from "toolmask";\n' : ""}import { ${imports} } from "toolmask/sql";

${tenant ? `export const tenant = systemArg({ header: "${tenantHeader(tenant)}" });\n\n` : ""}export const database = sql({
  name: "${snake(name)}",
  driver: ${driver}(${quoted(binding)}),${tenant ? "\n  system: { tenant }," : ""}
  // Remove "untrusted" if no outsider writes any text that is listed below.
  labels: ["private", "untrusted"],
});

// The model can read only the tables and columns that are listed.
export const ${exportName(name)} = explore(database, {
${indented(options).join("\n")}
});
`;
}

/** `installed` is the folder of the toolmask package, from the project's. */
export function testCode({ name, worker }: Names, installed: string): string {
  return `import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

test("the database has all that masks/${name}/explore.ts lists", { timeout: 120_000 }, () => {
  const command = [${quoted(`${installed}/bin/toolmask.js`)}, "check", "--live", ${quoted(worker)}];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
});
`;
}
