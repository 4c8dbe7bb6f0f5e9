import * as v from "valibot";
import { defineMask } from "../../mask/define-mask.ts";
import type { Mask } from "../../mask/types.ts";
import { open } from "../../schema/schema-parts.ts";
import type { Database } from "../../upstreams/sql/sql.ts";
import { paging } from "../paging.ts";
import { Filters } from "../query/grammar.ts";
import { ROOM } from "../query/shorten.ts";
import { timeZone } from "../time-window.ts";
import { AGGREGATE, aggregate } from "./aggregate.ts";
import { Bindings } from "./bindings.ts";
import { readCatalog } from "./catalog.ts";
import type { ExploreOptions } from "./catalog.ts";
import type { Context } from "./context.ts";
import { discoveryMasks } from "./discovery.ts";
import { conditions } from "./filters.ts";
import { selectOperation } from "./query.ts";
import { findPage, Position } from "./rows.ts";
import { BREADTHS, searchCondition } from "./text.ts";

const NOTHING = {
  narrow: 'No exact match. Search again with breadth "medium".',
  medium: 'No row has all of these words. Search again with breadth "wide".',
  wide: "No row has any of these words. Try other words, parts of words or another table.",
};

interface Running {
  input: { table: string };
  system: { zone: string };
  note: Context["note"];
}

/** Makes five read-only masks over an allow-list of tables and columns. */
export function explore(database: Database, options: ExploreOptions): Mask[] {
  const { prefix = "", version = "1.0.0", scopes, maxRows = 100, zone = timeZone } = options;
  const { driver, labels } = database.options;
  const catalog = readCatalog(database, options);
  const pages = paging({ position: Position, max: maxRows, room: ROOM });
  const settings = {
    ...database.options,
    labels: options.labels ?? labels,
    system: catalog.system,
    relies: { tables: [...catalog.tables.values()] },
  };

  const table = v.picklist([...catalog.tables.keys()]);
  const shared = { version, scopes, effect: "read" as const };
  const reading = {
    ...shared,
    system: { zone },
    uses: { select: selectOperation(settings, maxRows) },
  };
  const columns = v.optional(v.pipe(v.array(v.string()), v.description("Default: all")));
  const grid = { columns: v.array(v.string()), rows: v.array(open(v.unknown())) };
  const Page = v.object({ ...grid, ...pages.output });
  const contextOf = ({ input, system, note }: Running): Context => ({
    table: catalog.tables.get(input.table)!,
    bindings: new Bindings(driver),
    zone: system.zone,
    note,
  });

  const find = defineMask({
    ...reading,
    name: `${prefix}find_rows`,
    description: "Rows of one table, filtered and sorted. contains and starts_with ignore case.",
    input: v.object({
      table,
      columns,
      filters: Filters,
      sort: v.optional(v.pipe(v.string(), v.description("A column. Default: the key"))),
      descending: v.optional(v.boolean()),
      ...pages.input,
    }),
    output: Page,
  }).run((running) => {
    const { input, call } = running;
    const context = contextOf(running);
    return findPage(input, conditions(input.filters, context), context, pages, call.select);
  });

  const totals = defineMask({
    ...reading,
    name: `${prefix}aggregate`,
    description: "Counts, sums, averages and extremes over one table, in all or by group.",
    input: v.object({ table, ...AGGREGATE, filters: Filters, limit: pages.input.limit }),
    output: v.object({ ...grid, has_more: v.boolean() }),
  }).run((running) => {
    const { input, call } = running;
    const context = contextOf(running);
    return aggregate(input, conditions(input.filters, context), context, call.select);
  });

  const breadths = "narrow: a whole value. medium: all words, anywhere. wide: any word";
  const search = defineMask({
    ...reading,
    name: `${prefix}search_text`,
    description: "Search the text of one table, in any letter case. Start narrow, then widen.",
    input: v.object({
      table,
      text: v.pipe(v.string(), v.maxLength(200), v.trim(), v.nonEmpty("Give a word.")),
      breadth: v.optional(v.pipe(v.picklist(BREADTHS), v.description(breadths)), "narrow"),
      columns,
      ...pages.input,
    }),
    output: Page,
  }).run(async (running) => {
    const { input, call, note } = running;
    const context = contextOf(running);
    const where = [{ test: searchCondition(input.text, input.breadth, context) }];
    const page = await findPage(input, where, context, pages, call.select);
    if (page.rows.length === 0 && !input.cursor) note(NOTHING[input.breadth]);
    return page;
  });

  return [...discoveryMasks(catalog, { prefix, shared, table }), find, totals, search];
}
