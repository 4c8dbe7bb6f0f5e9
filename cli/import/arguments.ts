import { quote } from "shlex";
import { admits, jsonType } from "../../shared/tooling.ts";
import { forms } from "./forms.ts";
import type { Form } from "./forms.ts";
import { bareType, inputCode, piped, requireUsable, sendsNull } from "./input-code.ts";
import { Refusal } from "./openapi.ts";
import type { Description } from "./openapi.ts";
import type { Field } from "./parameters.ts";
import { isSensitive, namesOwner } from "./sensitive.ts";
import { camel, capital, kebab, literal, object, some } from "./text.ts";

const MAX_ARGUMENTS = 100;
const LIMIT = /^(limit|per_page|page_size|top_k|(max|num)_(results|items|rows|records|count))$/;

export interface Choices {
  add?: string[];
  /** As `name=value`. */
  fix?: string[];
  /** As `name`, or `name=header:x-name`, `name=claim:name` or `name=env:NAME`. */
  inject?: string[];
}

/** A field that the draft sends, with the code for each place where it appears. */
export interface Argument extends Field {
  /** Its schema in the operation. */
  sent: string;
  /** Its value in `run`. */
  value: string;
  input?: string;
  system?: string;
  /** The declaration of a schema that is too long to write twice. */
  shared?: string;
}

type Choice = { how: "add" | "fix" | "inject"; value?: string };

export function chooseArguments(
  api: Description,
  tool: string,
  fields: Field[],
  choices: Choices,
  notes: string[],
): Argument[] {
  const chosen = readChoices(fields, choices);
  const sent = fields.filter((field) => field.required || chosen.has(field));
  if (sent.length > MAX_ARGUMENTS) throw new Refusal(`it has over ${MAX_ARGUMENTS} arguments.`);
  const left = fields.filter((field) => !sent.includes(field)).map(({ name }) => name);
  if (left.length > 0) notes.push(`Left out (see --add, --fix and --inject): ${some(left)}.`);

  return sent.map((field, index) => {
    const { name, wire } = field;
    requireUsable(wire);
    if (field.place === "headers" && !/^[\w!#$%&'*+.^`|~-]+$/.test(wire)) {
      throw new Refusal(`"${wire}" is not a header name.`);
    }
    const all = forms(api, field.schema);
    const choice = chosen.get(field);
    const nullable = sendsNull(api, field, field.schema);
    if (choice?.how === "fix" && choice.value === "null" && nullable) return fixed(field, null);
    if (choice?.how === "fix") return fixed(field, parseValue(name, all, choice.value));
    const only = all.length === 1 && all[0]!.enum?.length === 1 && !nullable;
    if (!choice && only) return fixed(field, all[0]!.enum![0]);

    const code = inputCode(api, field);
    let shared: string | undefined;
    if (code.type.length > 50) {
      const twin = sent.some((other) => other !== field && camel(other.name) === camel(name));
      const constant = `${capital(camel(name))}${twin ? index : ""}Argument`;
      shared = `const ${constant} = ${code.type};`;
      code.type = constant;
    }
    const base = { ...field, shared, sent: bareType(code) };
    const seen = { type: all[0]?.type, enum: all[0]?.enum, description: code.description };
    if (choice ? choice.how === "inject" : isSensitive(tool, name, seen)) {
      const [kind, from] = parseSource(name, choice?.value);
      const why = choice
        ? ""
        : ` It looks like identity or a secret; --add ${quote(name)} overrules that.`;
      notes.push(`${name} comes from the ${kind} ${from}, not from the model.${why}`);
      const schema =
        code.type === "v.string()" ? undefined : piped({ ...code, nullable: false }, false);
      const options = object([
        [kind, literal(from)],
        ["schema", schema],
      ]);
      return { ...base, value: `system.${name}`, system: `systemArg(${options})` };
    }
    if (!choice && namesOwner(name))
      notes.push(`The model may name any ${name}. To prevent that, use --fix or --inject.`);
    const value = `input.${name}`;
    if (LIMIT.test(name) && code.type === "v.number()") {
      // A null would ask for the API's own page size, which may have no bound.
      const size = piped({ ...code, nullable: false });
      return { ...base, value, input: `v.optional(${size}, ${pageSize(all[0]!)})` };
    }
    if (field.required) return { ...base, value, input: piped(code) };
    return {
      ...base,
      value,
      sent: `v.optional(${base.sent})`,
      input: `v.optional(${piped(code)})`,
    };
  });
}

function pageSize({ minimum, maximum }: Form): number {
  return Math.max(Math.min(20, Number(maximum) || 20), Number(minimum) || 1);
}

function fixed(field: Field, value: unknown): Argument {
  const sent = typeof value === "object" ? "v.unknown()" : `v.${typeof value}()`;
  return { ...field, sent, value: literal(value) };
}

function readChoices(fields: Field[], choices: Choices): Map<Field, Choice> {
  const chosen = new Map<Field, Choice>();
  for (const how of ["add", "fix", "inject"] as const) {
    for (const text of choices[how] ?? []) {
      const [name, value] = text.split(/=(.*)/s);
      const field =
        fields.find((one) => one.name === name) ?? fields.find((one) => one.wire === name);
      if (!field) {
        const names = some(fields.map((one) => one.name));
        throw new Refusal(`--${how}: it has no argument "${name}". It has: ${names}.`);
      }
      if (chosen.has(field)) throw new Refusal(`"${name}" is named twice in the options.`);
      if (how === "add" && value !== undefined)
        throw new Refusal(`for a value, use --fix ${quote(text)}.`);
      chosen.set(field, { how, value });
    }
  }
  return chosen;
}

function parseSource(
  name: string,
  source = `header:x-${kebab(name).replace(/^x-/, "")}`,
): [string, string] {
  const [, kind, from] = /^(header|claim|env):([\w.:/-]+)$/.exec(source) ?? [];
  const badHeader = kind === "header" && /[.:/]|^((proxy-)?authorization|cookie)$/i.test(from!);
  if (kind && !badHeader) return [kind, from!];
  throw new Refusal(`--inject ${name}: write the source as header:x-name, claim:name or env:NAME.`);
}

function parseValue(name: string, all: Form[], text?: string): unknown {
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
