import * as v from "valibot";
import { createMask } from "../../mask/create-mask.ts";
import { definitionOf } from "../../mask/define-mask.ts";
import type { Mask, Operation, SystemArg } from "../../mask/types.ts";
import { guard } from "../../policy/guard.ts";
import { open } from "../../schema/schema-parts.ts";
import { check, problemText } from "../../schema/shape.ts";
import { inheritedSystem } from "../inherited-system.ts";
import { invalid } from "../../util/errors.ts";
import { paging } from "../paging.ts";
import { isTime } from "../query/columns.ts";
import { filtersOf, GroupBy, Measures, Scalars } from "../query/grammar.ts";
import { ROOM } from "../query/shorten.ts";
import { grid } from "../table.ts";
import { timeZone } from "../time-window.ts";
import { answerQuery } from "./answer-query.ts";
import type { Collection, Query } from "./answer-query.ts";
import { fieldOf } from "./cells.ts";
import type { Field, Row } from "./cells.ts";
import { checkPaths } from "./check-paths.ts";
import type { Grid } from "./list-rows.ts";
import { argumentSchema } from "./request.ts";
import { dataOf } from "./source-data.ts";
import { CollectionSpec } from "./spec.ts";

/** The parts of a collection that are code, and so cannot stand in its spec. */
export interface CollectionCode {
  /** The system arguments that the spec may name, beside those of a source that is a mask. */
  system?: Readonly<Record<string, SystemArg>>;
  /** Labels of the source that do not apply here, each with the reason. */
  drop?: Mask["drop"];
  /** Default: `timeZone`. */
  zone?: SystemArg<string>;
}

export type CollectionResult = Grid & {
  /** The default arguments that have left rows out. */
  only?: string;
};

/** A name that is known when compiling must be a column's. */
type Among<Name, Column extends string> = string extends Name ? string : Column;

interface SpecWith<Column extends string, Shown, Key> extends Omit<
  CollectionSpec,
  "columns" | "show" | "key"
> {
  /** The model can see, filter, sort and group by only these. */
  columns: Record<Column, CollectionSpec["columns"][string]>;
  /** The columns that are sent unasked. Default: all. */
  show?: Shown[] & NoInfer<Among<Shown, Column>[]>;
  /** The column or columns that identify a row, so that one that moves between pages counts once. */
  key?: (Key | Key[]) & NoInfer<Among<Key, Column> | Among<Key, Column>[]>;
}

const ZONE = "time_zone";

/** Makes a mask that lists, filters, sorts and counts the rows that a read gives, across its pages. */
export function collection<
  Column extends string,
  Shown extends string = never,
  Key extends string = never,
>(
  source: Operation | Mask,
  given: SpecWith<Column, Shown, Key>,
  code: CollectionCode = {},
): Mask<Record<string, unknown>, CollectionResult> {
  const spec = given as CollectionSpec;
  const owner = `collection(${spec?.name})`;
  const refuse = (problem: string): never => invalid(owner, problem);
  const { problems } = check(CollectionSpec, spec);
  if (problems) refuse(problems.map(problemText).join("; "));
  const { name, version = "1.0.0", title, examples, scopes, budget, pages: paged } = spec;
  if (paged?.by === "cursor" && !(paged.next ?? paged.nextInLastRow))
    refuse('pages by "cursor" need `next`, the path of the next cursor in a result.');
  if (source.kind === "mask") checkPaths(source, spec, refuse);
  else if (source.readsBody === false)
    refuse("its operation needs a `response`, such as v.unknown().");

  const fields = Object.entries(spec.columns).map(([column, type]) => fieldOf(owner, column, type));
  if (fields.length === 0) refuse("`columns` is empty.");
  const listed = (column: string): Field =>
    fields.find((field) => field.name === column) ?? refuse(`"${column}" is not in \`columns\`.`);
  const keys = [spec.key ?? []].flat().map(listed);
  if (keys.some(({ list, kind }) => list || kind === "json"))
    refuse("`key` must be no list or JSON.");
  const joined = (row: Row): string => JSON.stringify(keys.map((field) => field.raw(row)));
  const key = keys.length > 1 ? fieldOf(owner, "key", { from: joined }) : keys[0];
  for (const { column } of spec.where ?? []) listed(column);
  // The model can read a cursor, and ask for the page after a value of its own.
  const sources = Object.entries(spec.columns).map(
    ([column, one]) => (typeof one === "object" && one.from) || column,
  );
  if (paged?.nextInLastRow && !sources.includes(paged.nextInLastRow))
    refuse("`pages.nextInLastRow` must be the path of a column, since cursors show it.");
  const pages = paging({
    position: Scalars,
    // It holds the source's own.
    longest: 8000,
    limit: spec.limit?.default,
    max: spec.limit?.max,
    room: Math.min(ROOM, (budget ?? Infinity) * 0.75),
  });
  const all: Collection = {
    name,
    spec,
    fields,
    shown: spec.show?.map(listed) ?? fields,
    key,
    pages,
  };

  const times = fields.some(isTime);
  const query = {
    columns: v.optional(
      v.pipe(v.array(v.string()), v.description(`Default: ${spec.show?.join(", ") ?? "all"}`)),
    ),
    filters: filtersOf(times),
    sort: v.optional(v.pipe(v.string(), v.description("A column or a measure"))),
    descending: v.optional(v.boolean()),
    group_by: v.optional(
      v.pipe(
        GroupBy,
        v.description(times ? "Columns, or day(column), week(column), month(column)" : "Columns"),
      ),
    ),
    measures: v.optional(v.pipe(Measures, v.description("Default with group_by: count"))),
    ...pages.input,
  };
  const own: v.ObjectEntries = {};
  const offered = { ...inheritedSystem(source), ...code.system };
  const system: Record<string, SystemArg> = { [ZONE]: code.zone ?? timeZone };
  for (const [path, argument] of Object.entries(spec.arguments ?? {})) {
    const { name: shown, fixed, system: from } = argument;
    if ([shown, fixed, from].filter((one) => one !== undefined).length !== 1)
      refuse(`"${path}" needs one of \`name\`, \`fixed\` and \`system\`.`);
    if (shown && (shown in query || shown in own)) refuse(`the name "${shown}" is taken.`);
    if (shown) own[shown] = argumentSchema(argument);
    if (from && !Object.hasOwn(offered, from))
      refuse(`there is no system argument "${from}". Pass it in \`system\`.`);
    if (from) system[from] = offered[from]!;
  }

  const definition = definitionOf({
    name,
    version,
    title,
    description: `${spec.description} Gives the total too. Columns: ${fields.map(described).join(", ")}.`,
    input: v.object({ ...own, ...query }),
    examples: examples as never,
    system,
    output: v.object({
      columns: v.array(v.string()),
      rows: v.array(v.array(open(v.unknown()))),
      total: v.number(),
      groups: v.optional(v.number()),
      at_least: v.optional(v.boolean()),
      only: v.optional(v.string()),
      ...pages.output,
    }),
    render,
    uses: { source },
    effect: "read",
    guards: Object.values(spec.arguments ?? {}).flatMap((argument) =>
      argument.name && argument.guard ? guard(argument.name, argument.guard) : [],
    ),
    errors: { source: spec.errors },
    drop: code.drop,
    scopes,
    budget,
    more: "Ask for fewer columns.",
  });
  return createMask({
    ...definition,
    run: ({ input, system: values, call, note }, running) =>
      answerQuery(all, input as Query, {
        system: values,
        zone: values[ZONE] as string,
        note,
        read: async (sent) => dataOf(source, await call.source!(sent), spec),
        bytes: () => running.call.rawSize,
      }),
  }) as Mask<Row, CollectionResult>;
}

function described({ name, kind, list, description }: Field): string {
  const type = list ? (kind === "text" ? "list" : `list of ${kind}`) : kind !== "text" && kind;
  const about = [type, description].filter(Boolean).join("; ");
  return about ? `${name} (${about})` : name;
}

/** Beside groups, a bare total would read as their number or their sum. */
function totalLine({ total, groups, at_least, only }: CollectionResult): string {
  const count = `${at_least ? "at least " : ""}${total}`;
  const line = groups === undefined ? `total: ${count}` : `groups: ${groups}, from rows: ${count}`;
  return only ? `${line} (${only})` : line;
}

function render(result: CollectionResult): string {
  const { columns, rows, next_cursor } = result;
  const cells = rows.map((row) =>
    row.map((cell) => (Array.isArray(cell) && cell.every(isPlainWord) ? cell.join(",") : cell)),
  );
  return [
    grid(columns, cells),
    totalLine(result),
    ...(next_cursor ? [`next_cursor: ${next_cursor}`] : []),
  ].join("\n");
}

const isPlainWord = (item: unknown): boolean => typeof item === "string" && !item.includes(",");
