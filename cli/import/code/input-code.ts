import { forms, isScalar, itemForms, properties, scalarCode, takesNull } from "../forms.ts";
import type { Form } from "../forms.ts";
import { Refusal } from "../openapi.ts";
import type { Description } from "../openapi.ts";
import type { Field } from "../request/field.ts";
import { isSensitive } from "../sensitive.ts";
import {
  capital,
  literal,
  object,
  requireUsable,
  sentences,
  snake,
  some,
  union,
  usable,
  words,
} from "../text.ts";

const MAX_DEPTH = 3;
const MAX_ADDED_DEPTH = 20;
const MAX_FORMS = 4;
const MAX_NODES = 40;
const MAX_MEMBERS = 8;
const MAX_CHOICES = 40;
const PLAIN = /^(page|title|text|message|description|email|limit)$/;
const OPEN_OBJECT = "v.record(v.string(), v.unknown())";
const FORMATS = new Map([
  ["date", "as YYYY-MM-DD"],
  ["date-time", "as 2030-01-31T09:00:00Z"],
  ["unix-time", "in Unix seconds"],
]);

export interface InputCode {
  /** The bare type. */
  type: string;
  /** The valibot actions that narrow it. */
  checks: string[];
  description: string;
  nullable?: boolean;
  /** The dotted paths of the nested members that it leaves out. */
  left: Set<string>;
}

/** A place inside an argument. */
interface Spot {
  path: string[];
  depth: number;
  /** The paths from here that --add names. */
  added: string[][];
}

const isKey = (key: string, step?: string): boolean =>
  step !== undefined && (key === step || snake(key) === step);

/**
 * valibot code for one argument. Past the limits on depth and size, a part is left open, unless it
 * is on one of the `added` paths.
 */
export function inputCode(api: Description, field: Field, added: string[][] = []): InputCode {
  let nodes = 0;
  const left = new Set<string>();
  const reached = new Set<string>();

  const holds = (form: Form, step: string): boolean =>
    itemForms(api, form).some((one) =>
      Object.keys(one.properties ?? {}).some((key) => isKey(key, step)),
    );

  const convert = (node: unknown, spot: Spot, told?: string): InputCode => {
    const all = forms(api, node);
    const description = describe(spot.path.at(-1)!, all[0], told);
    const result = { checks: [], description, left };
    if (all.length > 0 && all.every((form) => form.enum)) {
      const values = [...new Set(all.flatMap((form) => form.enum!))];
      if (values.length <= MAX_CHOICES) return { ...result, type: choice(values) };
    }
    // Stripe and others take "" in place of a value, to unset it.
    const real = all.filter((form) => all.length === 1 || literal(form.enum ?? 0) !== '[""]');
    const kept = real.filter(
      (form, at) => at < MAX_FORMS || spot.added.some(([step]) => step && holds(form, step)),
    );
    for (const form of real.filter((one) => !kept.includes(one)))
      for (const key of form.required ?? []) left.add([...spot.path, key].join("."));
    const types = new Set(kept.map((form) => typeOf(form, spot)));
    const type = types.size === 0 || types.has("v.unknown()") ? "v.unknown()" : union([...types]);
    return { ...result, type, checks: kept.length === 1 ? checks(kept[0]!, type) : [] };
  };

  const member = (node: unknown, spot: Spot): InputCode => ({
    ...convert(node, spot),
    nullable: sendsNull(api, field, node),
  });

  const typeOf = (form: Form, spot: Spot): string => {
    nodes++;
    if (form.enum && form.enum.length <= MAX_CHOICES) return choice(form.enum);
    if (isScalar(form)) return scalarCode(form);
    const inner = { ...spot, depth: spot.depth + 1 };
    const asked = spot.added.filter((path) => path.length > 0);
    const limit = asked.length > 0 ? MAX_ADDED_DEPTH : MAX_DEPTH;
    const spent = spot.depth >= limit || (nodes > MAX_NODES && spot.added.length === 0);
    if (form.type === "array") {
      const flat = !spent || forms(api, form.items).every(isScalar);
      return `v.array(${flat ? piped(convert(form.items, inner), false) : "v.unknown()"})`;
    }
    if (form.type !== "object") return "v.unknown()";
    const all = [...properties([form])].filter(([, part]) => !part?.readOnly);
    const required = all.filter(([key]) => form.required?.includes(key));
    if (spent || required.length > MAX_NODES) return OPEN_OBJECT;
    if (all.length === 0)
      return `v.record(v.string(), ${bareType(member(form.additionalProperties, inner))})`;

    const optional = all.filter(([key]) => usable(key) && !form.required?.includes(key));
    const named = optional.filter(([key]) => asked.some(([step]) => isKey(key, step)));
    // Whoever names members of an optional object wants only those.
    const onlyNamed = asked.length > 0 && asked.length === spot.added.length;
    const others = optional
      .filter((one) => !named.includes(one) && !isSensitive("", one[0], {}))
      .slice(0, onlyNamed ? 0 : Math.max(0, MAX_MEMBERS - required.length));
    const shown = [...required, ...optional.filter((one) => [...named, ...others].includes(one))];
    for (const [key] of optional.filter((one) => !shown.includes(one)))
      left.add([...spot.path, key].join("."));
    const entries = shown.map(([key, part], index) => {
      requireUsable(key);
      const path = [...spot.path, key];
      reached.add(snakePath(path.slice(1)));
      const below = asked.filter(([step]) => isKey(key, step)).map((one) => one.slice(1));
      // A member that is named starts anew, however deep it lies.
      const depth = below.some((one) => one.length === 0) ? 1 : inner.depth;
      const code = piped(member(part, { path, depth, added: below }));
      return [key, index < required.length ? code : `v.optional(${code})`] as const;
    });
    // In a union, a plain object would match first and drop the fields of another option.
    return `v.strictObject(${object(entries)})`;
  };

  const whole = field.required ? [[], ...added] : added;
  const code = convert(
    field.schema,
    { path: [field.name], depth: 0, added: added.some(String) ? whole : [] },
    field.description,
  );
  const missed = added.find((path) => path.length > 0 && !reached.has(snakePath(path)));
  if (missed) {
    const known = some([...[...reached].map((path) => `${field.name}.${path}`), ...left]);
    throw new Refusal(
      `--add: ${field.name} has no member "${missed.join(".")}". It has: ${known}.`,
    );
  }
  return { ...code, nullable: field.wire !== "" && sendsNull(api, field, field.schema) };
}

const snakePath = (path: string[]): string => path.map((key) => snake(key) || key).join(".");

/** Whether a null is sent for a field, or for the part of it that has this schema. */
export function sendsNull(api: Description, { place, merged }: Field, schema: unknown): boolean {
  return place === "body" && (merged || takesNull(api, schema));
}

export function piped(code: InputCode, described = true): string {
  const pipe = (type: string, actions: string[]): string =>
    actions.length > 0 ? `v.pipe(${type}, ${actions.join(", ")})` : type;
  const about =
    described && code.description ? [`v.description(${literal(code.description)})`] : [];
  return bareType({ ...code, type: pipe(code.type, [...code.checks, ...about]) });
}

export function bareType({ type, nullable }: InputCode): string {
  return nullable && type !== "v.unknown()" ? `v.nullable(${type})` : type;
}

function choice(values: unknown[]): string {
  if (values.some((value) => typeof value === "boolean")) {
    return union(values.map((value) => `v.literal(${literal(value)})`));
  }
  return `v.picklist(${literal(values)})`;
}

/** Empty where the description would only repeat a name that `check` takes as plain. */
export function describe(name: string, form: Form = {}, about?: string): string {
  const hint = FORMATS.get(form.format as string);
  const plain =
    !hint && (form.enum || form.properties || form.type === "boolean" || PLAIN.test(name));
  const text =
    about ||
    sentences(form.description, 160) ||
    (plain ? "" : capital(words(name).join(" ") || name));
  return hint && !/RFC ?3339|ISO.?8601|YYYY/.test(text)
    ? `${text.replace(/\.$/, "")}, ${hint}`
    : text;
}

/** Patterns are left to the API: their dialect is unknown, and one could stall the Worker. */
function checks(form: Form, type: string): string[] {
  // Larger bounds only restate a column's size, and would cost tokens.
  const bound = (action: string, value: unknown, below: number): string[] =>
    typeof value === "number" && Math.abs(value) < below ? [`v.${action}(${value})`] : [];
  if (type === "v.number()") {
    return [
      ...(form.type === "integer" ? ["v.integer()"] : []),
      ...bound("minValue", form.minimum, 2 ** 31 - 1),
      ...bound("maxValue", form.maximum, 2 ** 31 - 1),
    ];
  }
  if (type !== "v.string()" && !type.startsWith("v.array(")) return [];
  return [
    ...bound("minLength", (form.minLength ?? form.minItems) || undefined, 5000),
    ...bound("maxLength", form.maxLength ?? form.maxItems, 5000),
  ];
}
