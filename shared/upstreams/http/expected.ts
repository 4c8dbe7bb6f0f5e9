import { isRecord } from "../../schema/json-schema.ts";
import { schemaParts } from "../../schema/schema-parts.ts";

/**
 * What a response schema looks for at one place. valibot takes a list for an object, and any
 * object for one whose fields are all optional, so it cannot tell that an answer is another one.
 */
export interface Expected {
  /** The names of the fields that it reads. */
  fields: string[];
  /** It takes any object, whatever its fields. */
  anyObject: boolean;
  /** It takes objects, and no list. */
  noList: boolean;
  /** The fields and items that hold objects in turn. */
  members: [name: string, expected: Expected][];
  item?: Expected;
}

interface Form {
  kind: string;
  type: string;
  entries?: Record<string, object>;
  item?: object;
}

const ANYTHING = /^(any|unknown|custom|lazy|record)$/;

/** `schemas` are the alternatives at that place. */
export function expectedOf(schemas: object[]): Expected {
  const forms = schemaParts(schemas, ["wrapped", "options"]) as Form[];
  const has = (type: RegExp): boolean => forms.some((form) => type.test(form.type));
  const entries = forms.flatMap((form) => Object.entries(form.entries ?? {}));
  const fields = [...new Set(entries.map(([name]) => name))];
  const member = (name: string): Expected =>
    expectedOf(entries.filter(([other]) => other === name).map(([, schema]) => schema));
  const items = forms.flatMap((form) => form.item ?? []);
  const item = items.length > 0 ? expectedOf(items) : undefined;
  const open = has(ANYTHING);
  return {
    fields,
    anyObject: open || has(/^(loose_object|object_with_rest)$/),
    noList: fields.length > 0 && !open && !has(/array|tuple/),
    members: fields
      .map((name): [string, Expected] => [name, member(name)])
      .filter(([, one]) => !open && holdsObjects(one)),
    item: !open && item && holdsObjects(item) ? item : undefined,
  };
}

function holdsObjects({ fields, item }: Expected): boolean {
  return fields.length > 0 || item !== undefined;
}

/** Says what is wrong with a body that the schema would read as an empty result. */
export function mismatch(body: unknown, expected: Expected): string | undefined {
  const { fields, anyObject, noList } = expected;
  if ((noList && Array.isArray(body)) || holdsStrayList(body, expected))
    return "a list where `response` has an object";
  if (!isRecord(body) || anyObject || fields.length === 0) return undefined;
  // Many APIs leave out every empty field, so their empty result is `{}` or has only a count of 0.
  const isEmpty = Object.values(body).every((value) => value === 0);
  if (isEmpty || fields.some((name) => Object.hasOwn(body, name))) return undefined;
  return "none of the fields that `response` names. If that is no failure, name one that is always there";
}

function holdsStrayList(value: unknown, { noList, members, item }: Expected): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (!Array.isArray(value))
    return members.some(([name, member]) => holdsStrayList(value[name as never], member));
  // PHP writes an empty object as `[]`, and nothing is lost by reading it as one.
  if (noList) return value.length > 0;
  return item !== undefined && value.some((one) => holdsStrayList(one, item));
}
