import type { Mask } from "../../mask/types.ts";
import { compact } from "../../schema/compact.ts";
import {
  indexedPath,
  isList,
  joinPath,
  schemasAt,
  splitPath,
  throughLists,
} from "../../schema/field-path.ts";
import type { Path } from "../../schema/field-path.ts";
import type { JsonSchema } from "../../schema/json-schema.ts";
import { branches, mapSchemas } from "../../schema/walk.ts";
import { covers } from "../fields/field-paths.ts";
import type { Refuse } from "../narrow/spec.ts";
import type { CombineSpec, Source, StepSpec } from "./spec.ts";

type Wire = [argument: string, source: Source, absentAt: string];

export type Step = StepSpec & { used: Mask; wires: Wire[] };

const TEXT: JsonSchema = {
  type: "object",
  properties: { text: { type: "string" } },
  required: ["text"],
};

/** A third-party result that has no structure is handed on as `{ text }`. */
export function resultSchema({ used }: Step): JsonSchema {
  return used.output.json ?? TEXT;
}

/** Moves a step's definitions into `$defs` under its name, so that two steps' cannot clash. */
function adopt(root: JsonSchema, step: string, $defs: Record<string, JsonSchema>): JsonSchema {
  const rename = (schema: JsonSchema): JsonSchema => ({
    ...mapSchemas(schema, rename),
    ...(schema.$ref && { $ref: schema.$ref.replace(/^#(\/\$defs\/)?/, `#/$$defs/${step}.`) }),
  });
  const { $defs: own = {}, ...schema } = rename(compact(root));
  for (const [name, definition] of Object.entries(own)) $defs[`${step}.${name}`] = definition;
  return ($defs[`${step}.`] = schema);
}

/** The schema of one value at a path, which must not pass through a list. */
export function schemaAt(schema: JsonSchema, path: Path, root = schema): JsonSchema | undefined {
  return schemasAt(schema, path, root).find(({ lists }) => lists === 0)?.schema;
}

/** The members that every form of the object at a path requires. */
export function requiredAt(schema: JsonSchema, path: Path, root = schema): string[] {
  const forms = branches(schemaAt(schema, path, root)!, root).filter((form) => form.properties);
  return (forms[0]?.required ?? []).filter((name) =>
    forms.every((form) => form.required?.includes(name)),
  );
}

/** Each input has the schema of the first argument that it is wired to. */
export function inputSchema(spec: CombineSpec, steps: Step[], refuse: Refuse): JsonSchema {
  const $defs = {};
  const properties = new Map<string, JsonSchema>();
  const required = new Set<string>();
  for (const step of steps) {
    const target = adopt(step.used.input.json, step.name, $defs);
    for (const [argument, source] of step.wires) {
      const [start, name, ...rest] = "from" in source ? splitPath(source.from) : [];
      if (start !== "input") continue;
      if (!name || rest.length > 0)
        refuse(`${step.name}.${argument} must come from a whole input, such as "input.query".`);
      const path = splitPath(argument);
      if (!properties.has(name)) properties.set(name, schemaAt(target, path, { $defs })!);
      // An optional object is always sent if a fixed value lies in it.
      const isSent = (parent: string): boolean =>
        step.wires.some(([other, one]) => "value" in one && covers(parent, other));
      const needed = path.every(
        (key, at) =>
          requiredAt(target, path.slice(0, at), { $defs }).includes(key) ||
          isSent(joinPath(path.slice(0, at + 1))),
      );
      if (needed && !step.skipIf) required.add(name);
    }
  }
  for (const [name, { required: needed, ...keywords }] of Object.entries(spec.input ?? {})) {
    if (!properties.has(name) && !keywords.type && !keywords.enum)
      refuse(`input.${name} is wired to no argument, so it needs a \`type\`.`);
    properties.set(name, { ...properties.get(name), ...keywords });
    if (needed) required.add(name);
    if (keywords.default !== undefined) required.delete(name);
  }
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    required: [...required],
    additionalProperties: false,
    $defs,
  };
}

/** The schema of an item of the list at a path, or of the field that the path takes from each item. */
function mergedItem(schema: JsonSchema, path: Path, root: JsonSchema): JsonSchema | undefined {
  const list = schemaAt(schema, path, root);
  if (list) return branches(list, root).find(({ items }) => items)?.items;
  const forms = schemasAt(schema, path, root)
    .flatMap((found) => throughLists(found.schema, root))
    .map((form) => form.schema)
    .filter((form) => !isList(form));
  return forms.length > 0 ? { anyOf: forms } : undefined;
}

export function outputSchema({ unique }: CombineSpec, steps: Step[], refuse: Refuse): JsonSchema {
  const $defs = {};
  const properties: Record<string, JsonSchema> = {};
  const required: string[] = [];
  const merged: JsonSchema[] = [];
  for (const step of steps.filter(({ hide }) => !hide)) {
    const schema = adopt(resultSchema(step), step.name, $defs);
    if (!step.merge) {
      properties[step.name] = schema;
      if (!step.optional && !step.skipIf) required.push(step.name);
      continue;
    }
    const item = mergedItem(schema, indexedPath(step.merge), { $defs });
    if (!item)
      refuse(
        `${step.name}: \`merge\` is "${step.merge}", which is no list in the result of ${step.used.name}.`,
      );
    if (typeof unique === "string" && !schemaAt(item, indexedPath(unique), { $defs }))
      refuse(`${step.name}: its items have no field "${unique}" for \`unique\`.`);
    merged.push({
      type: "object",
      properties: { source: { const: step.name }, item },
      required: ["source", "item"],
    });
  }
  if (unique && merged.length === 0) refuse("`unique` needs a step with `merge`.");
  if (merged.length > 0) {
    properties.results = { type: "array", items: { anyOf: merged } };
    required.push("results");
  }
  return { type: "object", properties, required, $defs };
}
