import * as v from "valibot";
import { createMask } from "../mask/create-mask.ts";
import { definitionOf } from "../mask/define-mask.ts";
import type { Mask, Operation } from "../mask/types.ts";
import { splitPath, valuesAt } from "../schema/field-path.ts";
import { fail, invalid, MaskError } from "../util/errors.ts";
import { nearest } from "../util/nearest.ts";
import type { CollectionCode } from "./collection/collection.ts";
import { readPage } from "./collection/page.ts";
import type { SourcePage, Token } from "./collection/page.ts";
import { ownArguments, pageInput } from "./collection/request.ts";
import { scan } from "./collection/scan.ts";
import { dataOf } from "./collection/source-data.ts";
import type { CollectionSpec } from "./collection/spec.ts";
import { fold } from "./query/fold.ts";

export interface LookupSpec extends Pick<CollectionSpec, "rows" | "pages" | "limits" | "errors"> {
  /** What a row is, as the model reads it in "There is no label named ...". */
  noun: string;
  /** The dotted path in a row of what the write needs. */
  id: string;
  /** The dotted paths of the names that a row goes by. Prompts show the first. */
  names: readonly string[];
  /** By their dotted paths in the source's input. */
  arguments?: Record<string, { fixed: unknown } | { system: string }>;
}

type Id = string | number;

interface Entry {
  id: Id;
  /** The name at the first path, if the row has one there. */
  first?: string;
  names: string[];
}

const MAX_OFFERED = 8;

const isName = (text: unknown): text is string => typeof text === "string" && text !== "";

const quoted = (names: string[]): string =>
  names.map((name) => JSON.stringify(name.slice(0, 100))).join(", ");

/** Tells apart rows that have the very same name. It is no row's own name, and is never cut. */
function fullName({ id, first, names }: Entry, taken: Set<string>): string {
  if (first === id) return id;
  let name = `${(names[0] ?? "").slice(0, 50)} #${id}`;
  while (taken.has(fold(name.trim()))) name += "#";
  return name;
}

function idOf(given: string, entries: Entry[], taken: Set<string>, noun: string): Id {
  const folded = fold(given.trim());
  const tests: ((entry: Entry) => boolean)[] = [
    ({ first }) => first === given,
    ({ names }) => names.some((name) => fold(name.trim()) === folded),
    (entry) => fullName(entry, taken) === given,
  ];
  for (const test of tests) {
    const found = entries.filter(test);
    if (found.length === 1) return found[0]!.id;
    if (found.length > 1) {
      const offered = quoted(found.slice(0, MAX_OFFERED).map((entry) => fullName(entry, taken)));
      fail(`More than one ${noun} is named ${quoted([given])}. Pass one of these: ${offered}.`);
    }
  }
  const near = nearest(new Set(entries.flatMap(({ names }) => names)), given, MAX_OFFERED);
  const advice = near.length > 0 ? `The nearest are ${quoted(near)}.` : "There are none at all.";
  return fail(`There is no ${noun} named ${quoted([given])}. ${advice}`);
}

/** Makes a mask for another's `uses`, which turns names into the ids that a write needs. */
export function lookup(
  source: Operation | Mask,
  { noun, id, names, errors, ...reading }: LookupSpec,
  { system, drop }: Omit<CollectionCode, "zone"> = {},
): Mask<{ names?: string[] }, { ids: Id[] }> {
  const owner = `lookup(${noun})`;
  if (!noun || !id || !names?.length) invalid(owner, "`noun`, `id` and `names` are required.");
  for (const argument of Object.values(reading.arguments ?? {}))
    if ("system" in argument && !Object.hasOwn(system ?? {}, argument.system))
      invalid(owner, `there is no system argument "${argument.system}". Pass it in \`system\`.`);
  const name = `find_${noun.toLowerCase().replaceAll(/\W+/g, "_")}_ids`;
  const description = `Finds the id of each ${noun} by its name.`;
  const columns = Object.fromEntries([id, ...names].map((path) => [path, "text" as const]));
  const spec: CollectionSpec = { ...reading, name, description, columns };
  const [idPath, namePaths] = [splitPath(id), names.map(splitPath)];

  const definition = definitionOf({
    name,
    version: "1.0.0",
    description,
    input: v.object({ names: v.optional(v.array(v.string()), []) }),
    system,
    output: v.object({ ids: v.array(v.union([v.string(), v.number()])) }),
    uses: { source },
    effect: "read",
    errors: { source: errors },
    drop,
  });
  return createMask({
    ...definition,
    async run({ input, system: values, call }, running) {
      const wanted = (input as { names: string[] }).names;
      if (wanted.length === 0) return { ids: [] };
      const { sent } = ownArguments(spec.arguments ?? {}, { input: {}, system: values }, []);
      const { pages } = spec;
      const fetch = async (token?: Token): Promise<SourcePage> => {
        const result = await call.source!(pageInput({ ...pages?.size, ...sent }, pages, token));
        return readPage(dataOf(source, result, spec), spec);
      };
      const entries = new Map<Id, Entry>();
      let seen = 0;
      const take = (rows: unknown[]): number => {
        seen += rows.length;
        for (const row of rows) {
          const [found] = valuesAt(row, idPath);
          if (typeof found !== "string" && typeof found !== "number") continue;
          const texts = namePaths.map((path) => valuesAt(row, path).filter(isName));
          entries.set(found, { id: found, first: texts[0]![0], names: texts.flat() });
        }
        return Infinity;
      };
      const bytes = (): number => running.call.rawSize;
      const { stopped, total = 0 } = await scan({ spec, fetch, bytes }, { before: 0 }, take);
      // An unread page may hold the name, or a second row that has it.
      if (stopped || seen < total)
        fail(`Not every ${noun} could be read: ${stopped ?? `${seen} of ${total} came`}.`);
      if (seen > 0 && entries.size === 0)
        throw new MaskError("response", { detail: `No row of ${owner} has an id at "${id}".` });
      const all = [...entries.values()];
      const taken = new Set(all.flatMap((entry) => entry.names.map((one) => fold(one.trim()))));
      return { ids: [...new Set(wanted.map((given) => idOf(given, all, taken, noun)))] };
    },
  }) as Mask<{ names?: string[] }, { ids: Id[] }>;
}
