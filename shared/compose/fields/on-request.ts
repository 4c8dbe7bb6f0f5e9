import type { ToolResult } from "../../mask/result.ts";
import type { MaskDefinition } from "../../mask/types.ts";
import { isCursor, moreFlag, saysMore } from "../../schema/cursors.ts";
import { splitPath, valueAt } from "../../schema/field-path.ts";
import type { JsonSchema } from "../../schema/json-schema.ts";
import { invalid } from "../../util/errors.ts";
import { covers, fieldTree, plainPath } from "./field-paths.ts";
import type { FieldTree } from "./field-paths.ts";
import { fieldsNamed, noSuchField, withFieldsArgument } from "./fields-argument.ts";
import { mapForms, mapObjects } from "./map-forms.ts";
import { mapResult } from "./map-result.ts";

/** The model must always learn that a list goes on, and where. */
export function tellsOfPages(path: string): boolean {
  const name = splitPath(path).at(-1)!;
  return name === "at_least" || isCursor(name, "any") || moreFlag(name, true) !== undefined;
}

function select(value: unknown, sent: FieldTree): unknown {
  if (sent.size === 0) return value;
  return mapObjects(value, (object) =>
    Object.fromEntries(
      Object.entries(object)
        .filter(([name]) => sent.has(name))
        .map(([name, member]) => [name, select(member, sent.get(name)!)]),
    ),
  );
}

/** The fields in `sent`, a list's cursor, and any field that alone shows that the list goes on. */
function selection(data: unknown, sent: string[], hidden: string[]): unknown {
  const withMore = (more: string[]): unknown => select(data, fieldTree([...sent, ...more]));
  if (!saysMore(data)) return withMore([]);
  const at = (path: string): unknown => valueAt(data, splitPath(path));
  const cursors = hidden.filter((path) => isCursor(splitPath(path).at(-1)!, at(path), true));
  const selected = withMore(cursors);
  if (saysMore(selected)) return selected;
  const outsideLists = hidden.filter((path) => !Array.isArray(at(path)));
  return withMore([...cursors, ...outsideLists.filter((path) => saysMore(withMore([path])))]);
}

/** A schema that the whole output fits, and every selection from it. */
function relaxed(
  schema: JsonSchema,
  root: JsonSchema,
  all: FieldTree | undefined,
  shown: FieldTree | undefined,
): JsonSchema {
  if (!all?.size) return schema;
  return mapForms(schema, root, ({ properties = {}, required = [] }) => ({
    properties: Object.fromEntries(
      Object.entries(properties).map(([name, member]) => [
        name,
        relaxed(member, root, all.get(name), shown?.get(name)),
      ]),
    ),
    required: required.filter((name) => shown?.has(name)),
  }));
}

/**
 * Sends the model only the fields in `show` and those that it asks for. `fields` are the paths of all
 * that the output has. The output itself stays whole, for the masks and the code that use this one.
 */
export function onRequest<Definition extends Omit<MaskDefinition, "run">>(
  definition: Definition,
  fields: readonly string[],
  show: readonly string[],
): Definition {
  const { name, input, output, relays, system } = definition;
  const refuse = (problem: string): never => invalid(`Mask ${name}`, `in \`show\`, ${problem}`);
  const paths = show.map(plainPath);
  if (paths.length === 0) refuse("name at least one field.");
  for (const path of paths)
    if (!fields.some((field) => covers(path, field))) refuse(noSuchField(path, fields));
  const isShown = (field: string): boolean =>
    paths.some((path) => covers(path, field)) || tellsOfPages(field);
  const [shown, hidden] = [fields.filter(isShown), fields.filter((field) => !isShown(field))];
  if (hidden.length === 0) return definition;

  let argument = "fields";
  while (input.json.properties?.[argument] || argument in system) argument = `more_${argument}`;
  const { json } = output;
  return {
    ...definition,
    input: withFieldsArgument(input, argument, fields, hidden),
    output: { ...output, json: json && relaxed(json, json, fieldTree(fields), fieldTree(shown)) },
    onRequest: { argument, fields, hidden },
    present(value: unknown, asked?: readonly string[]) {
      // An object that is named is sent whole, with any member that its schema leaves open.
      const whole = [...paths, ...(asked ?? []).map(plainPath)].filter((path) =>
        fields.some((field) => covers(path, field)),
      );
      const sent = [
        ...whole,
        ...shown,
        ...(asked ?? []).flatMap((one) => fieldsNamed(one, fields)),
      ];
      const selected = (data: unknown): unknown => selection(data, sent, hidden);
      return definition.present(
        relays ? mapResult(value as ToolResult, selected) : selected(value),
      );
    },
  };
}
