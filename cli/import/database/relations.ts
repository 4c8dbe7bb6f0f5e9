import { columnOf } from "../../database/catalog.ts";
import type { ForeignKey } from "../../database/catalog.ts";
import { singular, snake } from "../text.ts";
import type { Relation, TableDraft } from "./table-draft.ts";
import { pluralsOf } from "./tenant.ts";

const SUFFIX = /_(id|uuid|key|code|no|fk)$/;

/** The types that `explore()` joins by. */
function joinsAs({ listed }: TableDraft, column: string): string | undefined {
  const { type = "" } = listed.find(({ name }) => name === column) ?? {};
  return /^(text|uuid|date|integer)$/.exec(type.replace("bigint", "integer"))?.[0];
}

/** The child's columns that hold the parent's key, if the foreign key leads to just that. */
function keyHolders(child: TableDraft, parent: TableDraft, key: ForeignKey): string[] | undefined {
  const pairs = key.references
    .map((to, at) => ({ from: key.columns[at]!, to }))
    .filter(({ from, to }) => from !== child.tenant || to !== parent.tenant);
  const by = parent.key.flatMap((name) => {
    const { from = "" } = pairs.find(({ to }) => to === name) ?? {};
    return joinsAs(child, from) && joinsAs(child, from) === joinsAs(parent, name) ? from : [];
  });
  return by.length === parent.key.length && by.length === pairs.length ? by : undefined;
}

/** A table that declares no foreign key, as a view cannot, may still name its parents. */
function guessedKeys({ table }: TableDraft, all: TableDraft[]): ForeignKey[] {
  if (table.foreignKeys.length > 0) return [];
  return table.columns.flatMap(({ name }) => {
    const [, stem] = /^(.+)_id$/.exec(snake(name)) ?? [];
    if (!stem) return [];
    const [parent, other] = all
      .filter((one) => one.table !== table && one.table.schema === table.schema)
      .filter((one) => pluralsOf(stem).includes(snake(one.table.bareName)));
    if (!parent || other || !["id", snake(name)].includes(snake(parent.key.join()))) return [];
    return { columns: [name], table: parent.table.name, references: parent.key, cascades: false };
  });
}

function nameOf(by: string[], parent: TableDraft): string {
  const column = snake(by.at(-1)!);
  if (by.length === 1 && SUFFIX.test(column)) return column.replace(SUFFIX, "");
  if (by.length === 1 && by[0] !== parent.key[0]) return column || by[0]!;
  return singular(snake(parent.table.bareName)) || parent.table.bareName;
}

/** How surely a row belongs to this parent, and does not just mention it. 0 is not at all. */
function belonging(child: TableDraft, key: ForeignKey, name: string): number {
  if (/(^|_)by$/.test(name)) return 0;
  const signs = [
    `_${snake(child.table.bareName)}`.startsWith(`_${name}_`),
    key.columns.every((column) => child.key.includes(column)),
    key.cascades,
    key.columns.every((column) => !columnOf(child.table, column)!.nullable),
  ];
  return signs.reduce((sum, sign) => sum * 2 + Number(sign), 0);
}

export function findRelations(child: TableDraft, all: TableDraft[]): Relation[] {
  const relations: Relation[] = [];
  const guesses = guessedKeys(child, all);
  // If no relation leads to what a row belongs to, a parent that it only mentions is no substitute.
  const least = Math.max(
    0,
    ...child.table.foreignKeys
      .filter(
        (key) => !all.some((one) => one.table.name === key.table && keyHolders(child, one, key)),
      )
      .map((key) => belonging(child, key, snake(key.columns.at(-1)!).replace(SUFFIX, ""))),
  );
  for (const key of [...child.table.foreignKeys, ...guesses]) {
    const parent = all.find(({ table }) => table.name === key.table);
    const by = parent && keyHolders(child, parent, key);
    if (!by || relations.some((one) => one.parent === parent && one.by.join() === by.join()))
      continue;
    const stem = nameOf(by, parent).replace(/^(?=\d)/, "_");
    let name = stem;
    for (let count = 2; relations.some((one) => one.name === name); count++)
      name = `${stem}_${count}`;
    const guessed = guesses.includes(key);
    const score = guessed ? 0 : belonging(child, key, stem);
    relations.push({ name, parent, by, guessed, belongs: score < least ? 0 : score });
  }
  return relations;
}

/** The relation that a table with no tenant column takes its tenant through. */
export function findOwner(child: TableDraft, seen = new Set<TableDraft>()): Relation | undefined {
  if (child.owner || seen.has(child)) return child.owner;
  seen.add(child);
  return (child.owner = child.relations
    .filter(({ belongs }) => belongs > 0)
    .toSorted((one, other) => other.belongs - one.belongs)
    .find(({ parent }) => parent.tenant ?? findOwner(parent, seen)));
}
