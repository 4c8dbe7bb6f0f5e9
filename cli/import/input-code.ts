import { forms, isScalar, properties, scalarCode, takesNull } from "./forms.ts";
import type { Form } from "./forms.ts";
import { Refusal } from "./openapi.ts";
import type { Description } from "./openapi.ts";
import type { Field } from "./parameters.ts";
import { capital, literal, object, sentences, union, usable, words } from "./text.ts";

const MAX_DEPTH = 3;
const MAX_NODES = 40;
const MAX_MEMBERS = 8;
const MAX_CHOICES = 40;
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
}

/** valibot code for one argument. Past the limits on depth and size, a part is left open. */
export function inputCode(api: Description, field: Field): InputCode {
  let nodes = 0;

  const convert = (node: unknown, depth: number, label: string, told?: string): InputCode => {
    const all = forms(api, node);
    const description = describe(label, all[0], told);
    if (all.length > 0 && all.every((form) => form.enum)) {
      const values = [...new Set(all.flatMap((form) => form.enum!))];
      if (values.length <= MAX_CHOICES) return { type: choice(values), checks: [], description };
    }
    // Stripe and others take "" in place of a value, to unset it.
    const real = all.filter((form) => all.length === 1 || literal(form.enum ?? 0) !== '[""]');
    const kept = real.slice(0, 4);
    const types = new Set(kept.map((form) => typeOf(form, depth)));
    const type = types.size === 0 || types.has("v.unknown()") ? "v.unknown()" : union([...types]);
    return { type, checks: kept.length === 1 ? checks(kept[0]!, type) : [], description };
  };

  const member = (node: unknown, depth: number, label: string): InputCode => ({
    ...convert(node, depth, label),
    nullable: sendsNull(api, field, node),
  });

  const typeOf = (form: Form, depth: number): string => {
    nodes++;
    if (form.enum && form.enum.length <= MAX_CHOICES) return choice(form.enum);
    if (isScalar(form)) return scalarCode(form);
    const spent = depth >= MAX_DEPTH || nodes > MAX_NODES;
    if (form.type === "array") {
      const flat = !spent || forms(api, form.items).every(isScalar);
      return `v.array(${flat ? piped(convert(form.items, depth + 1, ""), false) : "v.unknown()"})`;
    }
    if (form.type !== "object") return "v.unknown()";
    const all = [...properties([form])].filter(([, part]) => !part?.readOnly);
    const required = all.filter(([key]) => form.required?.includes(key));
    if (spent || required.length > MAX_NODES) return OPEN_OBJECT;
    if (all.length === 0) {
      return `v.record(v.string(), ${bareType(member(form.additionalProperties, depth + 1, ""))})`;
    }
    const optional = all.filter(([key]) => usable(key) && !form.required?.includes(key));
    const shown = [...required, ...optional].slice(0, Math.max(required.length, MAX_MEMBERS));
    const entries = shown.map(([key, part], index) => {
      requireUsable(key);
      const code = piped(member(part, depth + 1, key));
      return [key, index < required.length ? code : `v.optional(${code})`] as const;
    });
    // In a union, a plain object would match first and drop the fields of another option.
    return `v.strictObject(${object(entries)})`;
  };

  return {
    ...convert(field.schema, 0, field.name, field.description),
    nullable: field.wire !== "" && sendsNull(api, field, field.schema),
  };
}

/** Whether a null is sent for a field, or for the part of it that has this schema. */
export function sendsNull(api: Description, { place, merged }: Field, schema: unknown): boolean {
  return place === "body" && (merged || takesNull(api, schema));
}

export function requireUsable(name: string): void {
  if (!usable(name)) throw new Refusal(`a field is named ${name}, which JavaScript reserves.`);
}

export function piped(code: InputCode, described = true): string {
  const pipe = (type: string, actions: string[]): string =>
    actions.length > 0 ? `v.pipe(${type}, ${actions.join(", ")})` : type;
  const about = described ? [`v.description(${literal(code.description)})`] : [];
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

function describe(name: string, form: Form = {}, about?: string): string {
  const text = about || sentences(form.description, 160) || capital(words(name).join(" ") || name);
  const hint = FORMATS.get(form.format as string);
  return hint ? `${text.replace(/\.$/, "")}, ${hint}` : text;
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
