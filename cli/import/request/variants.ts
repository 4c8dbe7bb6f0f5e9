import { splitPath } from "../../../shared/tooling.ts";
import { forms, itemForms, properties } from "../forms.ts";
import type { Form } from "../forms.ts";
import { Refusal } from "../openapi.ts";
import type { Description } from "../openapi.ts";
import { sentences, snake, some } from "../text.ts";
import type { Choices } from "./choices.ts";

const MAX_LISTED = 8;

const keysOf = (form: Form): string[] => Object.keys(form.properties ?? {});

/** Each form by its number, with what tells it from the others. */
function listing(api: Description, all: Form[]): string {
  const lines = all.slice(0, MAX_LISTED).map((form, at) => {
    const marks = [...properties([form])].flatMap(([name, part]) => {
      if (!all.every((other) => keysOf(other).includes(name))) return name;
      const values = all.some((other) => other.properties![name] !== part) && valuesOf(api, part);
      return values && values.length === 1 ? `${name}=${values[0]}` : [];
    });
    const needs = form.required?.length ? `needs ${some(form.required, 4)}` : form.type;
    return sentences(`${at + 1} (${marks.length > 0 ? some(marks, 4) : needs})`, 200);
  });
  return lines.join(", ") + (all.length > MAX_LISTED ? " and more" : "");
}

function valuesOf(api: Description, schema: unknown): string[] | undefined {
  const all = forms(api, schema);
  return all.every((form) => form.enum) ? all.flatMap((form) => form.enum!.map(String)) : undefined;
}

/** The schemas of the member that a step of a path names. */
const membersAt = (all: Form[], step: string): unknown[] =>
  all.flatMap((form) =>
    keysOf(form)
      .filter((key) => key === step || snake(key) === step)
      .map((key) => form.properties![key]),
  );

/** Whether a form has the field that an option names, and takes the value that it fixes. */
function takes(api: Description, form: Form, option: string): boolean {
  const [name = "", value] = option.replace(/^(body|form)\./, "").split(/=(.*)/s);
  const [first = "", ...rest] = keysOf(form).includes(name) ? [name] : splitPath(name);
  const inside = (schemas: unknown[]): Form[] =>
    forms(api, { anyOf: schemas }).flatMap((one) => itemForms(api, one));
  const found = rest.reduce(
    (schemas, step) => membersAt(inside(schemas), step),
    membersAt([form], first),
  );
  return found.some(
    (part) => value === undefined || (valuesOf(api, part)?.includes(value) ?? true),
  );
}

/** The forms of a body that a draft sends: the first that has all that the options name, or else several. */
export function chooseVariants(
  api: Description,
  schema: unknown,
  { add = [], fix = [], inject = [], variant }: Choices,
  notes: string[],
): Form[] {
  const all = forms(api, schema);
  if (variant !== undefined) {
    if (all[variant - 1]) return [all[variant - 1]!];
    throw new Refusal(`--variant: its body has no form ${variant}. It has: ${listing(api, all)}.`);
  }
  const objects = all.filter((form) => form.properties);
  if (all.length <= 1 || objects.length === 0) return all.slice(0, 1);
  const options = [...add, ...fix, ...inject.map((one) => one.split("=")[0]!)];
  const wanted = options.filter((option) => objects.some((form) => takes(api, form, option)));
  const whole = objects.find((form) => wanted.every((option) => takes(api, form, option)));
  const each = wanted.map((option) => objects.find((form) => takes(api, form, option))!);
  const chosen = whole ? [whole] : [...new Set(each)];
  const sent = chosen.map((form) => all.indexOf(form) + 1).join(" and ");
  notes.push(
    `The body has ${all.length} forms: ${listing(api, all)}. The draft sends ${sent}. For another, --add or --fix one of its fields, or pass --variant.`,
  );
  return chosen;
}
