import { forms, isScalar, itemForms } from "../forms.ts";
import type { Form } from "../forms.ts";
import { unlessRefused } from "../openapi.ts";
import type { Description } from "../openapi.ts";
import type { Operation } from "../operations.ts";
import { isSensitive, namesOwner } from "../sensitive.ts";
import { snake, usable } from "../text.ts";
import type { Field } from "./field.ts";

/** These change the answer's shape, which the draft relies on. */
const SHAPES = /^(expand|fields|select|include|embed|format|alt|callback|pretty(_print)?|stream)$/;
/** A person should decide whether the model may set these. */
const POWERS =
  /(^|_)(admin|sudo|force|permissions?|roles?|scopes?|privileges?|restricted|prohibit|bypass|skip|override|overwrite|permanent(ly)?|purge|recursive|cascade|hard|destination|transfer|behalf|callback|webhook|redirect|ur[il]s?|tokens?|keys?|authorization|cc|bcc)(_|$)/;
const VISIBILITY = /(^|_)(private|public|visibility)$/;
const SEARCH = /^(q|query|search|keywords?|term|filter)$/;
const CONTENT =
  /^(title|name|subject|body|content|text|message|description|state|status|amount|currency|email|labels|tags|assignees|head|base|from|to|limit|per_page|page_size|page|offset|cursor|before|after)$/;

/** The value with which a filter leaves no row out, where the API's own default may. */
export function widest(field: Field, { enum: values, type }: Form): string | undefined {
  if (values) return values.find((value) => /^(all|any)$/i.test(String(value))) as string;
  const lists = type === "string" && /^(state|status)$/.test(field.name);
  return lists && /(\b(and|or)|,) ["'`]?all\b["'`]?\s*([.,)]|$)/.test(field.description!)
    ? "all"
    : undefined;
}

/** The optional fields that a draft offers unasked, the most useful first. */
export function offerable(
  api: Description,
  operation: Operation,
  fields: Field[],
  write: boolean,
): Field[] {
  const rank = (field: Field): number => {
    const { name, place, wire, needed } = field;
    const all = forms(api, field.schema);
    const [form = {}] = all;
    const stale = field.deprecated ?? form.deprecated ?? /^\W*deprecated/i.test(field.description!);
    if (stale || !usable(wire) || /^(headers|cookies)$/.test(place) || SHAPES.test(name))
      return Infinity;
    if (isSensitive(operation.tool, name, { ...form, description: field.description }))
      return Infinity;
    const publishes = VISIBILITY.test(name) && operation.method !== "post";
    if (write && !needed && (POWERS.test(name) || namesOwner(snake(wire)) || publishes))
      return Infinity;
    if (needed || widest(field, form)) return 0;
    if (write && fields.some((other) => other.name === `${name}s`)) return Infinity;
    // A nested value costs many tokens, so it is offered only where there is little else.
    if (!itemForms(api, form).every(isScalar))
      return write && (CONTENT.test(name) || fields.length <= 3) ? 4 : Infinity;
    if (field.file || SEARCH.test(name) || (CONTENT.test(name) && form.format !== "date-time"))
      return 1;
    // A list's own default may leave rows out, as it often does archived ones.
    return !write && (form.enum || form.type === "boolean") ? 2 : 3;
  };
  return fields
    .filter(({ required }) => !required)
    .map((field) => ({ field, rank: unlessRefused(() => rank(field)) ?? Infinity }))
    .filter((one) => one.rank < Infinity)
    .toSorted((a, b) => a.rank - b.rank)
    .map(({ field }) => field);
}
