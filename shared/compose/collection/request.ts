import * as v from "valibot";
import { splitPath } from "../../schema/field-path.ts";
import type { Test } from "../query/read-filter.ts";
import type { Field, Row } from "./cells.ts";
import { givenValue } from "./match.ts";
import { firstToken } from "./scan.ts";
import type { PagesSpec, SourceArgument } from "./spec.ts";

/** The source's input, by dotted paths. */
export type Sent = Record<string, unknown>;

export function nested(sent: Sent): Row {
  const input: Row = {};
  for (const [path, value] of Object.entries(sent)) {
    const names = splitPath(path);
    const parent = names.slice(0, -1).reduce((node, name) => {
      const own = Object.hasOwn(node, name) ? node[name] : undefined;
      return (node[name] = { ...(own as Row) });
    }, input);
    if (value !== undefined) parent[names.at(-1)!] = value;
  }
  return input;
}

/** The source's input for one page. The first has no token. */
export function pageInput(
  sent: Sent,
  pages: PagesSpec | undefined,
  token = firstToken(pages),
): Row {
  return nested(pages ? { ...sent, [pages.argument]: token } : sent);
}

/** The schema of an argument that the model sets. Its default is left for `ownArguments`. */
export function argumentSchema(spec: SourceArgument): v.GenericSchema {
  const { type = "string", maxLength = 1000, description, required } = spec;
  const text = spec.enum ? v.picklist(spec.enum) : v.pipe(v.string(), v.maxLength(maxLength));
  const schema: v.GenericSchema = {
    string: text,
    strings: v.pipe(v.array(text), v.maxLength(50)),
    integer: v.pipe(v.number(), v.integer()),
    number: v.number(),
    boolean: v.boolean(),
  }[type];
  const about = [description, spec.default !== undefined && `Default: ${spec.default}`]
    .filter(Boolean)
    .join(". ");
  const described = about ? v.pipe(schema, v.description(about)) : schema;
  return required ? described : v.optional(described);
}

export interface OwnArguments {
  sent: Sent;
  /** Those that are no mere default, so that no filter or sort may replace them. */
  settled: Sent;
  /** The defaults that leave rows out, as the model is told of them. */
  narrowing: string[];
}

/** The values of the spec's arguments. `used` are the columns that the query filters or groups by. */
export function ownArguments(
  specs: Readonly<Record<string, SourceArgument>>,
  { input, system }: { input: Row; system: Row },
  used: readonly string[],
): OwnArguments {
  const own: OwnArguments = { sent: {}, settled: {}, narrowing: [] };
  for (const [path, { name, fixed, all, ...spec }] of Object.entries(specs)) {
    const given = name ? input[name] : spec.system ? system[spec.system] : fixed;
    const widens = all !== undefined && (used.includes(name!) || spec.default === undefined);
    const value = given === undefined ? (widens ? all : spec.default) : given;
    if (value !== undefined) own.sent[path] = value;
    if (given !== undefined) own.settled[path] = given;
    else if (all !== undefined && value !== all) own.narrowing.push(`${name}: ${spec.default}`);
  }
  return own;
}

/** A time as the source takes it. A bound is rounded outward. */
function asSent({ epoch }: Field, value: unknown, isUpper: boolean): unknown {
  if (!epoch) return value;
  const time = Date.parse(value as string) / (epoch === "seconds" ? 1000 : 1);
  return isUpper ? Math.ceil(time) : Math.floor(time);
}

/**
 * What the source can do of the filters. Each row is still tested, so a source that matches more
 * loosely, or ignores a value that it does not know, gives no wrong answer.
 */
export function pushedFilters(tests: Test<Field>[]): Sent {
  const pushed = tests.flatMap((test): [string | undefined, unknown][] => {
    const { field, op } = test;
    const { filter = {} } = field;
    if ("text" in test) return [[filter[test.op], test.text]];
    const [operand, ...others] = "operands" in test ? test.operands : [];
    if (!operand || others.length > 0) return [];
    // A bound that includes its value serves the test that does not.
    const [lower, upper] = [filter.gte, filter.lte];
    if (operand.span) {
      const [from, to] = operand.span;
      const low: [string | undefined, unknown] = [lower, asSent(field, from, false)];
      const high: [string | undefined, unknown] = [filter.lt ?? upper, asSent(field, to, true)];
      return op === "eq" ? [low, high] : op === "ne" ? [] : [op.startsWith("g") ? low : high];
    }
    const wider = { gt: lower, lt: upper, eq: field.list ? filter.contains : undefined };
    const path = filter[op as "eq"] ?? wider[op as "eq"];
    return [[path, asSent(field, givenValue(field, operand.value), op.startsWith("l"))]];
  });
  return Object.fromEntries(pushed.filter(([path]) => path !== undefined)) as Sent;
}
