import * as v from "valibot";
import { splitPath } from "../../schema/field-path.ts";
import type { Test } from "../query/read-filter.ts";
import type { Field, Row } from "./cells.ts";
import { givenValue } from "./match.ts";
import type { SourceArgument } from "./spec.ts";

/** The source's input, by dotted paths. */
export type Sent = Record<string, unknown>;

export function nested(sent: Sent): Row {
  const input: Row = {};
  for (const [path, value] of Object.entries(sent)) {
    if (value === undefined) continue;
    const names = splitPath(path);
    const parent = names.slice(0, -1).reduce((node, name) => {
      const own = Object.hasOwn(node, name) ? node[name] : undefined;
      return (node[name] = { ...(own as Row) });
    }, input);
    parent[names.at(-1)!] = value;
  }
  return input;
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

/**
 * The values of the spec's arguments, and the defaults among them that leave rows out. `used` are the
 * columns that the query filters or groups by.
 */
export function ownArguments(
  specs: Readonly<Record<string, SourceArgument>>,
  { input, system }: { input: Row; system: Row },
  used: readonly string[],
): { sent: Sent; narrowing: string[] } {
  const narrowing: string[] = [];
  const valueOf = ({ name, fixed, all, ...spec }: SourceArgument): unknown => {
    if (name === undefined) return spec.system === undefined ? fixed : system[spec.system];
    if (input[name] !== undefined) return input[name];
    if (all === undefined) return spec.default;
    if (used.includes(name) || spec.default === undefined) return all;
    if (spec.default !== all) narrowing.push(`${name}: ${spec.default}`);
    return spec.default;
  };
  const sent = Object.entries(specs).map(([path, spec]) => [path, valueOf(spec)]);
  return { sent: Object.fromEntries(sent) as Sent, narrowing };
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
      const low: [string | undefined, string] = [lower, from];
      const high: [string | undefined, string] = [filter.lt ?? upper, to];
      return op === "eq" ? [low, high] : op === "ne" ? [] : [op.startsWith("g") ? low : high];
    }
    const wider = { gt: lower, lt: upper, eq: field.list ? filter.contains : undefined };
    const path = filter[op as "eq"] ?? wider[op as "eq"];
    return [[path, givenValue(field, operand.value)]];
  });
  return Object.fromEntries(pushed.filter(([path]) => path !== undefined)) as Sent;
}
