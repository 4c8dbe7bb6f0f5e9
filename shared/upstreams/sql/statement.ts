import { invalid } from "../../util/errors.ts";
import { bound } from "./driver.ts";
import type { Driver, Param, Value } from "./driver.ts";
import { textColumn } from "./types.ts";
import type { Column } from "./types.ts";

const COMMENT = String.raw`--.*|/\*[^]*?\*/`;
const QUOTED = String.raw`'[^']*'|"[^"]*"`;
const PARTS = new RegExp(String.raw`(${COMMENT})|${QUOTED}|::|:([A-Za-z_]\w*)`, "g");

export interface Statement {
  /** With the driver's placeholders, and no comments. */
  text: string;
  /** The same with nothing in quotes. */
  code: string;
  params: Param[];
  values: (input: Record<string, unknown>, system: Record<string, unknown>) => Value[];
}

/** Reads `column = :name` and the two lists of an INSERT. It knows only the plain shapes. */
function columnOf(name: string, source: string): string {
  const [, columns = "", values = ""] = /\(([^()]*)\)\s*values\s*\((.*)/is.exec(source) ?? [];
  const at = values
    .replace(/'[^']*'|\([^()]*\)/g, (part) => part.replaceAll(",", " "))
    .split(",")
    .findIndex((value) => value.match(/:\w+/g)?.includes(`:${name}`));
  const assigned = [...source.matchAll(/(\w+)["`]?\s*=\s*:(\w+)/g)].find(
    (pair) => pair[2] === name,
  );
  const column = columns.split(",")[at] ?? assigned?.[1] ?? name;
  return column.replace(/[\s"`]/g, "").toLowerCase();
}

export function parseStatement(
  owner: string,
  source: string,
  driver: Driver,
  params: readonly Column[],
  system: readonly string[],
): Statement {
  const names = [...params.map(({ name }) => name), ...system];
  const clash = params.find(({ name }) => system.includes(name));
  if (clash) invalid(owner, `"${clash.name}" is in both \`params\` and \`system\`.`);

  const unused = new Set(names);
  const text = source
    .replace(PARTS, (part, comment?: string, name?: string) => {
      if (!name) return comment ? " " : part;
      if (!names.includes(name))
        invalid(owner, `:${name} is in neither \`params\` nor \`system\`.`);
      unused.delete(name);
      const at = names.indexOf(name);
      const place = driver.placeholder(at + 1);
      return params[at] ? driver.cast(params[at], place) : place;
    })
    .trim()
    .replace(/;$/, "");
  // Even in quotes, so that "one statement" does not rest on reading quotes as the database does.
  if (text.includes(";")) invalid(owner, "give one statement. Pass text with a ; as a parameter.");
  const code = source.replace(PARTS, " ").trim();
  if (driver.placeholders.test(code)) invalid(owner, "write each parameter as :name.");
  for (const name of unused) {
    const fix = system.includes(name) ? " If it needs none, give it its own `system`." : "";
    invalid(owner, `the statement does not use :${name}.${fix}`);
  }
  const placed = params.map((param) => ({ ...param, column: columnOf(param.name, source) }));
  // Where comparisons need adapting, a list is one JSON text.
  const single = placed.map((param): Param => (param.list ? { ...param, kind: "json" } : param));
  return {
    text: driver.adapt?.(owner, text, single) ?? text,
    code,
    params: placed,
    values: (input, given) => [
      ...params.map((param) => bound(driver, param, input[param.name])),
      ...system.map((name) => boundSystem(driver, name, given[name])),
    ],
  };
}

export function boundSystem(driver: Driver, name: string, value: unknown): Value {
  // Null equals nothing, so an optional value that is absent matches no row.
  if (value === undefined || value === null) return null;
  return bound(driver, textColumn(name), value);
}
