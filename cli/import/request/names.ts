import { forms } from "../forms.ts";
import { unlessRefused } from "../openapi.ts";
import type { Description } from "../openapi.ts";
import type { Operation } from "../operations.ts";
import { capital, sentences, singular, snake, usable, words } from "../text.ts";
import type { Field } from "./field.ts";

/** What a path's parameter picks out, as "ticket" for the id in /tickets/{id}. */
function nounBefore({ path }: Operation, { wire }: Field): string {
  const step = path.split(`/{${wire}}`)[0]!.split("/").at(-1)!;
  return step.includes("{") ? "" : singular(words(step).join(" "));
}

/** Gives each field a name in snake_case and a description, such that no two are alike. */
export function named(api: Description, operation: Operation, fields: Field[]): Field[] {
  const used = new Set<string>();
  const inPath = fields.filter(({ place }) => place === "path").map(({ wire }) => snake(wire));
  const all = fields.map((field, index) => {
    const { place, wire } = field;
    let name = snake(snake(field.name).slice(0, 50));
    const told =
      field.description || unlessRefused(() => forms(api, field.schema))?.[0]?.description;
    let description = sentences(told, 160);
    const label = words(name).join(" ");
    const noun = place === "path" ? nounBefore(operation, field) : "";
    if (noun && !label.includes(noun)) description ||= `The ${label} of the ${noun}`;
    if (!/^[a-z]/.test(name) || !usable(name)) name = snake(`value ${name}`);
    if (used.has(name)) {
      const replaces = /^(put|patch)$/.test(operation.method) && /^(body|form)$/.test(place);
      const renames = replaces && inPath.includes(snake(wire));
      name = `${renames ? "new" : place}_${name}`;
      const where = renames ? `The new ${label}` : `The ${label} in the request's ${place}`;
      description = description ? `${where}: ${description}` : where;
    }
    while (used.has(name)) name = `${name}_${index}`;
    used.add(name);
    return { ...field, name, description };
  });
  // Fields of one type, such as a sender and a recipient, often have only that type's description.
  const byText = Map.groupBy(all, ({ description }) => description);
  return all.map((field) => {
    const { name, description } = field;
    if (!description || byText.get(description)!.length === 1) return field;
    return { ...field, description: `${capital(words(name).join(" "))}: ${description}` };
  });
}
