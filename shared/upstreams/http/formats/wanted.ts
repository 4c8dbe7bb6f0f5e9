import { schemaParts } from "../../../schema/schema-parts.ts";
import { MaskError } from "../../../util/errors.ts";
import { isLongInteger } from "../../../util/json.ts";

/** What a schema takes at one place. CSV and XML have only text, so the schema gives the types. */
export interface Wanted {
  /** The types of its alternatives, such as "string", "number", "null" and "undefined". */
  types: Set<string>;
  /** It takes fields that it does not name. */
  loose: boolean;
  readonly fields: Map<string, Wanted>;
  readonly item: Wanted | undefined;
}

interface Form {
  type: string;
  entries?: Record<string, object>;
  item?: object;
  literal?: unknown;
  options?: unknown[];
  getter?: () => object;
}

const TYPES: Record<string, string[]> = {
  nullable: ["null"],
  nullish: ["null", "undefined"],
  optional: ["undefined"],
  exact_optional: ["undefined"],
  any: ["string"],
  unknown: ["string"],
  custom: ["string"],
};
// No leading zero, which marks a code and not a quantity.
const NUMBER = /^[+-]?((0|[1-9]\d*)(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const MISSING = /^(n\/?a|nan|null|\\N|-)$/i;
// Rows are copied by the schema's check, and each value is a string of its own.
const MAX_OBJECTS = 200_000;
const MAX_VALUES = 1_000_000;

function formsOf(schemas: object[]): Form[] {
  return (schemaParts(schemas, ["wrapped", "options"]) as Form[]).flatMap((form) =>
    form.getter ? formsOf([form.getter()]) : form,
  );
}

function typesOf({ type, literal, options }: Form): string[] {
  if (type === "literal") return [typeof literal];
  if (type === "picklist" || type === "enum") return options!.map((option) => typeof option);
  return TYPES[type] ?? [type];
}

/** `schemas` are the alternatives at that place. Members are read on first use, since they may recur. */
export function wantedOf(schemas: object[]): Wanted {
  const forms = formsOf(schemas);
  const entries = forms.flatMap((form) => Object.entries(form.entries ?? {}));
  const items = forms.flatMap((form) => form.item ?? []);
  let fields: Map<string, Wanted> | undefined;
  let item: Wanted | undefined;
  return {
    types: new Set(forms.flatMap(typesOf)),
    loose: forms.some(({ type }) => type === "loose_object" || type === "object_with_rest"),
    get fields() {
      return (fields ??= new Map(
        [...Map.groupBy(entries, ([name]) => name)].map(([name, named]) => [
          name,
          wantedOf(named.map(([, schema]) => schema)),
        ]),
      ));
    },
    get item() {
      return items.length > 0 ? (item ??= wantedOf(items)) : undefined;
    },
  };
}

/** Text as the type that is wanted. Text that would lose a digit stays, for the schema to judge. */
export function typedText(text: string, { types }: Wanted): unknown {
  const takesText = types.has("string");
  const bare = takesText ? text : text.trim();
  if (bare === "" || (!takesText && MISSING.test(bare)))
    return types.has("null") ? null : types.has("undefined") ? undefined : text;
  if (types.has("number") && NUMBER.test(bare)) {
    const number = Number(bare);
    const exact = takesText ? String(number) === bare : Number.isFinite(number);
    if (exact && !isLongInteger(number, bare.replace("+", ""))) return number;
  }
  const isFlag = (takesText ? /^(true|false)$/ : /^(true|false|1|0)$/i).test(bare);
  return types.has("boolean") && isFlag ? /^[t1]/i.test(bare) : text;
}

/** Makes the function that counts what one answer keeps, and throws past what an isolate can hold. */
export function keptCounter(format: string): (objects: number, values: number) => void {
  const kept = { objects: 0, values: 0 };
  return (objects, values) => {
    if ((kept.objects += objects) > MAX_OBJECTS) throw tooMuch(format, `${MAX_OBJECTS} records`);
    if ((kept.values += values) > MAX_VALUES) throw tooMuch(format, `${MAX_VALUES} values`);
  };
}

export function tooMuch(format: string, what: string): MaskError {
  const detail = `The ${format} holds over ${what}.`;
  return new MaskError("too_large", { detail, uncertain: true }, `${detail} Ask for less.`);
}
