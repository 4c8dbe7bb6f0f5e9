import { snake, some } from "../text.ts";
import { tenantHeader } from "./code.ts";
import type { Names } from "./code.ts";
import type { Plan } from "./plan.ts";
import type { TableDraft } from "./table-draft.ts";

type Remark = [subject: string, remark: string];

function section(title: string, remarks: Remark[]): string[] {
  const groups = [...Map.groupBy(remarks, ([, remark]) => remark)];
  const lines = groups.map(([remark, all]) => `  ${some(all.map(([name]) => name))}: ${remark}.`);
  return lines.length > 0 ? [title, ...lines.map((line) => line.replaceAll("\n", " "))] : [];
}

export const skippedLines = ({ skipped }: Plan): string[] =>
  section("Tables left out:", [...skipped]);

function* assumptions(draft: TableDraft, { driver }: Names): Generator<Remark> {
  const { table, listed, key, owner, relations } = draft;
  const unique = table.unique.some((names) =>
    names.every((one) => one === draft.tenant || key.includes(one)),
  );
  if (!unique) yield [table.name, `${key.join(" with ")} is taken to be unique and never null`];
  if (table.rowSecurity)
    yield [table.name, "under row-level security, so the role's policies may hide rows"];
  if (owner) yield [table.name, `each row has the tenant of its ${owner.name}`];
  for (const { by, guessed } of relations)
    if (guessed)
      yield [`${table.name}.${by[0]}`, "no foreign key, so its relation goes by its name"];
  for (const { name, type, caveat } of listed) {
    const at = `${table.name}.${name}`;
    if (caveat) yield [at, caveat];
    else if (driver === "d1" && type === "text" && /_(at|on|date)$/.test(snake(name)))
      yield [
        at,
        "read as text. If it holds ISO 8601, timestamp or date lets the model group by month",
      ];
  }
}

/** What the draft holds, what it leaves out and why, and what it takes on trust. */
export function reportOn(plan: Plan, names: Names): string[] {
  const { drafts, tenant } = plan;
  const omitted = drafts.flatMap(({ table, omitted }) =>
    [...omitted].map(([column, why]): Remark => [`${table.name}.${column}`, why]),
  );
  return [
    `Drafted ${some(drafts.map(({ table }) => table.name))}.`,
    tenant
      ? `A caller reads only the rows whose ${tenant} is its header ${tenantHeader(tenant)}. To change that, pass --tenant <column> or --tenant none.`
      : "Every caller can read every row. If rows belong to tenants or users, pass --tenant <column>.",
    ...skippedLines(plan),
    ...section("Columns left out. To keep one that is harmless, pass --add table.column:", omitted),
    ...section(
      "To check:",
      drafts.flatMap((draft) => [...assumptions(draft, names)]),
    ),
  ];
}
