import { quote } from "shlex";
import { admits, jsonType, splitPath } from "../../../shared/tooling.ts";
import type { Form } from "../forms.ts";
import { Refusal } from "../openapi.ts";
import { kebab, requireUsable, snake, some } from "../text.ts";
import type { Field } from "./field.ts";

/** What the user says about an operation's arguments. */
export interface Choices {
  /** Names, or dotted paths to nested members. */
  add?: string[];
  omit?: string[];
  /** As `name=value`. */
  fix?: string[];
  /** As `name`, or `name=header:x-name`, `name=claim:name`, `name=env:NAME` or `name=secret:NAME`. */
  inject?: string[];
  /** The number of one of the body's forms, from 1. */
  variant?: number;
}

export const HOWS = ["add", "omit", "fix", "inject"] as const;

export interface Choice {
  how: (typeof HOWS)[number];
  value?: string;
  /** The nested members that were added. An empty path stands for the field itself. */
  paths: string[][];
}

/** The field that an option names, and the path that goes on inside it. */
export function findField(fields: Field[], option: string): [Field, string[]] | undefined {
  const name = option.split("=")[0]!;
  const called = (text = ""): Field | undefined =>
    fields.find((one) => one.name === text) ??
    fields.find((one) => one.wire === text && text !== "") ??
    fields.find((one) => [...(one.within ?? [one.place]), one.wire].join(".") === text);
  const whole = called(name);
  if (whole) return [whole, []];
  const [first, second, ...rest] = splitPath(name);
  const placed = called(`${first}.${second}`);
  if (placed) return [placed, rest];
  const outer = called(first) ?? called(snake(first ?? ""));
  return outer && second !== undefined ? [outer, [second, ...rest]] : undefined;
}

export function readChoices(fields: Field[], choices: Choices): Map<Field, Choice> {
  const chosen = new Map<Field, Choice>();
  for (const how of HOWS) {
    for (const text of choices[how] ?? []) {
      const [name, value] = text.split(/=(.*)/s);
      const [field, path = []] = findField(fields, text) ?? [];
      if (!field) {
        const names = some(fields.map((one) => one.name));
        throw new Refusal(`--${how}: it has no argument "${name}". It has: ${names}.`);
      }
      if (how !== "add" && path.length > 0)
        throw new Refusal(`--${how} takes a whole argument, such as ${field.name}.`);
      if (how === "omit" && field.required)
        throw new Refusal(`--omit: the API requires ${name}. Use --fix or --inject.`);
      const before = chosen.get(field);
      if (before && (how !== "add" || before.paths.some((one) => String(one) === String(path))))
        throw new Refusal(`"${name}" is named twice in the options.`);
      if (/^(add|omit)$/.test(how) && value !== undefined)
        throw new Refusal(`for a value, use --fix ${quote(text)}.`);
      chosen.set(field, { how, value, paths: [...(before?.paths ?? []), path] });
    }
  }
  return chosen;
}

export function parseSource(
  name: string,
  source = `header:x-${kebab(name).replace(/^x-/, "")}`,
): [string, string] {
  const [, kind, from] = /^(header|claim|env|secret):([\w.:/-]+)$/.exec(source) ?? [];
  const badHeader = kind === "header" && /[.:/]|^((proxy-)?authorization|cookie)$/i.test(from!);
  if (kind && !badHeader) return [kind, from!];
  throw new Refusal(
    `--inject ${name}: write the source as header:x-name, claim:name, env:NAME or secret:NAME.`,
  );
}

export function parseValue(name: string, all: Form[], text?: string): unknown {
  if (text === undefined) throw new Refusal(`--fix ${name}: write it as ${name}=value.`);
  const readings: unknown[] = [text];
  try {
    readings.push(JSON.parse(text, exact));
  } catch (error) {
    if (error instanceof Refusal && !all.some((form) => form.type === "string")) throw error;
  }
  if (all.every((form) => !form.type)) return readings.at(-1);
  const fits = (value: unknown, form: Form): boolean =>
    (form.enum?.includes(value) ?? admits(form, jsonType(value))) &&
    (form.type !== "integer" || Number.isInteger(value));
  const found = readings.find((value) => all.some((form) => fits(value, form)));
  if (found !== undefined) return found;
  const expected = all.flatMap((form) => form.enum?.map(String) ?? `a JSON ${form.type}`);
  throw new Refusal(`--fix ${name}: "${text}" does not fit. It takes: ${some(expected)}.`);
}

function exact(key: string, value: unknown): unknown {
  requireUsable(key);
  if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  throw new Refusal("--fix: a number beyond 2^53 would be rounded.");
}
