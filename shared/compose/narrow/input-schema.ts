import { hasPath, joinPath } from "../../schema/field-path.ts";
import { admits, isRecord } from "../../schema/json-schema.ts";
import type { JsonSchema } from "../../schema/json-schema.ts";
import { jsonShape } from "../../schema/json-shape.ts";
import { problemText } from "../../schema/shape.ts";
import type { Problem } from "../../schema/shape.ts";
import { alternatives, branches, innerSchemas, reach } from "../../schema/walk.ts";
import { allEdits, forcesValue, isRequired, repeated } from "./edits.ts";
import type { Edit } from "./edits.ts";
import { isFilled, isHidden, isRestricted } from "./spec.ts";
import type { Refuse } from "./spec.ts";

interface Context {
  root: JsonSchema;
  refuse: Refuse;
}

const at = (path: string[], ...option: string[]): string[] => [
  "arguments",
  joinPath(path),
  ...option,
];

/** One closed object, as model APIs reject a union at the root. The base still checks the union. */
export function objectRoot(schema: JsonSchema): JsonSchema {
  const options = branches(schema, schema);
  const names = new Set(options.flatMap((option) => Object.keys(option.properties ?? {})));
  const properties = [...names].map((name) => {
    const forms = [...new Set(options.flatMap((option) => option.properties?.[name] ?? []))];
    return [name, forms.length === 1 ? forms[0] : { anyOf: forms }];
  });
  return {
    type: "object",
    properties: Object.fromEntries(properties) as JsonSchema["properties"],
    required: [...names].filter((name) =>
      options.every((option) => option.required?.includes(name)),
    ),
    additionalProperties: false,
    ...(schema.$defs && { $defs: schema.$defs }),
    ...(schema.definitions !== undefined && { definitions: schema.definitions }),
  };
}

/** The schema that the model sees. The base's is never changed, as other masks share it. */
export function narrowSchema(root: JsonSchema, edits: Edit, refuse: Refuse): JsonSchema {
  for (const [{ path, spec, members }] of allEdits(edits)) {
    const name = path.join(".");
    if (!hasPath(root, path)) {
      refuse(
        `there is no argument "${name}". The arguments are: ${Object.keys(root.properties!).join(", ")}.`,
        at(path),
      );
    }
    // A default may stay beside a value that fills it, for when the argument is shown again.
    if ([spec.hide, spec.fixed, spec.system].filter((one) => one !== undefined).length > 1)
      refuse(`"${name}" can have only one of \`hide\`, \`fixed\` and \`system\`.`, at(path));
    if (spec.hide && spec.default !== undefined)
      refuse(
        `"${name}" is hidden, so give it \`fixed\` in place of its \`default\`.`,
        at(path, "default"),
      );
    if (isHidden(spec) && members.size > 0)
      refuse(`"${name}" is hidden, so nothing inside it can change.`, at(path));
  }
  return editObject(root, edits, { root, refuse });
}

function editObject(schema: JsonSchema, edit: Edit, context: Context): JsonSchema {
  const properties = new Map<string, JsonSchema>();
  const required: string[] = [];
  // In a recursive schema, an argument that is limited here would be free one level down. So a list
  // of the same objects gets the same edits, and any further way down is hidden.
  const restricts = allEdits(edit).some(([{ spec }]) => isRestricted(spec));
  for (const [name, original] of Object.entries(schema.properties ?? {})) {
    const free = !edit.members.has(name) && restricts && recurs(original, schema, context.root);
    if (free && !edit.repeats && listsItsParent(original, schema, context.root))
      edit.members.set(name, repeated(edit, [...edit.path, name]));
    const member = edit.members.get(name);
    const spec = member?.spec ?? {};
    const path = [...edit.path, name];
    const where = path.join(".");
    const needed = schema.required?.includes(name) ?? false;
    if (spec.hide && needed)
      context.refuse(
        `"${where}" is required, so give it \`fixed\` or \`system\` in place of \`hide\`.`,
        at(path, "fixed"),
      );
    if ((spec.fixed as { kind?: string } | undefined)?.kind === "secret")
      context.refuse(
        `a spec holds no secret. Give "${where}" \`system: "key"\`, and pass \`{ system: { key: secret(…) } }\` after the spec.`,
      );
    if (spec.fixed !== undefined)
      mustFit(spec.fixed, original, `the fixed value of "${where}"`, at(path, "fixed"), context);
    if (isHidden(spec)) continue;
    if (free && !member) {
      if (!needed) continue;
      context.refuse(`"${where}" holds its parent's arguments again, with none of their limits.`);
    }

    const shown = spec.name ?? name;
    // The other may stand in another form of a union.
    const taken = [...edit.members.values()].some(
      (other) => other !== member && other.spec.name === shown && !isHidden(other.spec),
    );
    if (taken || properties.has(shown))
      context.refuse(`two arguments are named "${shown}".`, at(path, "name"));
    const narrowed = member ? editValue(original, member, context) : original;
    const forced = member !== undefined && forcesValue(member);
    if (forced && narrowed.properties && Object.keys(narrowed.properties).length === 0) continue;
    properties.set(shown, narrowed);
    // A filled-in member brings its object along, and so that object's required members.
    const demands = forced
      ? branches(narrowed, context.root).every((one) => one.required?.length)
      : needed;
    if (spec.default === undefined && (demands || (member && isRequired(member))))
      required.push(shown);
  }
  const { patternProperties: _, examples: __, default: ___, ...rest } = schema;
  // Left open, the object would let the model send a hidden member after all.
  return {
    ...rest,
    properties: Object.fromEntries(properties),
    required,
    additionalProperties: false,
  };
}

const kind = (schema: JsonSchema): string => Object.keys(schema.properties ?? {}).join();

/** Such as the `and` of a filter. */
function listsItsParent(schema: JsonSchema, parent: JsonSchema, root: JsonSchema): boolean {
  return branches(schema, root).every(
    ({ type, items }) =>
      type === "null" ||
      (isRecord(items) && branches(items, root).every((form) => kind(form) === kind(parent))),
  );
}

/** Whether `schema` can hold an object of the same kind as `parent`. */
function recurs(schema: JsonSchema, parent: JsonSchema, root: JsonSchema): boolean {
  const inside = (one: JsonSchema): JsonSchema[] => [
    ...alternatives(one, root),
    ...innerSchemas(one),
  ];
  return reach([schema], inside).some(
    (one) => one.$ref && branches(one, root).some((form) => kind(form) === kind(parent)),
  );
}

function editValue(original: JsonSchema, edit: Edit, context: Context): JsonSchema {
  const { spec } = edit;
  const where = edit.path.join(".");
  let schema = edit.members.size > 0 ? editInside(original, edit, context) : original;
  const limits = (["minimum", "maximum", "maxLength", "maxItems"] as const).filter(
    (key) => spec[key] !== undefined,
  );
  if (spec.enum || limits.length > 0) {
    const options = branches(schema, context.root);
    for (const value of spec.enum ?? []) {
      const what = `${JSON.stringify(value)} in the enum of "${where}"`;
      mustFit(value, union(options.map(enumTarget), {}), what, at(edit.path, "enum"), context);
    }
    schema = union(
      options.flatMap((option) => shrink(option, edit, limits, context)),
      original,
    );
    // Many servers write `default: null` for "no default".
    const kept = options.find((option) => option.default !== undefined)?.default ?? undefined;
    if (kept !== undefined && spec.default === undefined && !spec.required) {
      mustFit(
        kept,
        schema,
        `the base's default for "${where}", which needs a new \`default\`,`,
        at(edit.path, "default"),
        context,
      );
    }
  }
  if (spec.default !== undefined)
    mustFit(spec.default, schema, `the default of "${where}"`, at(edit.path, "default"), context);
  return {
    ...schema,
    ...(spec.description && { description: spec.description }),
    ...(spec.default !== undefined && { default: spec.default }),
  };
}

/** Forms that could smuggle a member past the edit, such as JSON in a string, are dropped. */
function editInside(schema: JsonSchema, edit: Edit, context: Context, item = false): JsonSchema {
  const filled = [...edit.members]
    .filter(([, member]) => isFilled(member.spec))
    .map(([name]) => name);
  const options = branches(schema, context.root).flatMap((option): JsonSchema[] => {
    if (option.properties && admits(option, "object")) {
      const fits = filled.every((name) => Object.hasOwn(option.properties!, name));
      return fits ? [{ ...editObject(option, edit, context), type: "object" }] : [];
    }
    if (!isRecord(option.items) || option.prefixItems || item) return [];
    return [{ ...option, type: "array", items: editInside(option.items, edit, context, true) }];
  });
  if (options.length === 0)
    context.refuse(`no form of "${edit.path.join(".")}" has all the members that are edited.`);
  if (item) return union(options, schema);
  edit.list = options.every((option) => option.type === "array");
  const members = [...edit.members.values()];
  edit.implied =
    !edit.list &&
    members.some((member) => member.implied || member.spec.default !== undefined) &&
    options.some((option) => option.type === "object" && !option.required?.length);
  // `null` often means "clear this", so it stays wherever no member must be sent.
  const nullable = branches(schema, context.root).some((one) => one.type && admits(one, "null"));
  const needed = edit.implied || forcesValue(edit) || (!edit.list && members.some(isRequired));
  return union(nullable && !needed ? [...options, { type: "null" }] : options, schema);
}

function union(options: JsonSchema[], { description }: JsonSchema): JsonSchema {
  return {
    ...(options.length === 1 ? options[0] : { anyOf: options }),
    ...(description && { description }),
  };
}

type LimitName = "minimum" | "maximum" | "maxLength" | "maxItems";
const LIMITED = { minimum: "number", maximum: "number", maxLength: "string", maxItems: "array" };

function shrink(
  option: JsonSchema,
  { spec, path }: Edit,
  limits: LimitName[],
  context: Context,
): JsonSchema[] {
  const where = path.join(".");
  const shrunk = { ...option };
  for (const key of limits) {
    const [limit, was] = [spec[key]!, option[key] as number | undefined];
    if (option.type !== "null" && !admits(option, LIMITED[key]))
      context.refuse(`\`${key}\` does not apply to "${where}".`, at(path, key));
    if (was !== undefined && (key === "minimum" ? limit < was : limit > was)) {
      context.refuse(`\`${key}\` of "${where}" is wider than the base's ${was}.`, at(path, key));
    }
    shrunk[key] = limit;
  }
  if (!spec.enum || option.type === "null") return [shrunk];
  const target = enumTarget(option);
  const values = spec.enum.filter((value) => !misfits(value, target, context.root));
  if (values.length === 0) return [];
  return [
    target === option
      ? { ...shrunk, enum: values }
      : { ...shrunk, items: { ...target, enum: values } },
  ];
}

/** An enum on a list applies to its items. */
function enumTarget(option: JsonSchema): JsonSchema {
  return isRecord(option.items) ? option.items : option;
}

function misfits(value: unknown, schema: JsonSchema, root: JsonSchema): Problem[] | undefined {
  return jsonShape({ $defs: root.$defs ?? {}, ...schema }).check(value).problems;
}

function mustFit(
  value: unknown,
  schema: JsonSchema,
  what: string,
  place: string[],
  { root, refuse }: Context,
): void {
  const problems = misfits(value, schema, root);
  if (problems) refuse(`${what} is not valid: ${problems.map(problemText).join("; ")}.`, place);
}
