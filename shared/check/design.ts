import type { Tool } from "../mask/tool.ts";
import { isRecord } from "../schema/json-schema.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import { formsOf } from "../schema/walk.ts";
import { found } from "./finding.ts";
import type { Finding } from "./finding.ts";
import type { Policy } from "./policy.ts";
import { depthOf, hasType } from "./places.ts";
import type { Argument, Place } from "./places.ts";
import { snakeCase } from "./words.ts";

export const LIMIT =
  /^(limit|per_page|page_size|top_k|(max|num)_(results|items|rows|records|count))$/;
// A description could only repeat these names.
const PLAIN = /^(page|title|text|message|description|email)$/;
const START =
  /^((\w+_)?(since|after)|from|start|(start|from|begin|min)_(date|time)|date_(from|start))$/;
const DATE = /\bISO[ -]?8601|\bRFC[ -]?3339|YYYY|timestamp|\bdate\b/i;
const QUERY = "columns filters sort descending group_by measures limit cursor".split(" ");

function explainsItself({ path, places }: Argument): boolean {
  const name = snakeCase(path);
  const told = (form: JsonSchema): boolean =>
    Boolean(form.description ?? form.enum ?? form.properties) ||
    "const" in form ||
    form.type === "boolean" ||
    (hasType(form, "string") && Boolean(form.format));
  return PLAIN.test(name) || LIMIT.test(name) || places.some(({ schema }) => told(schema));
}

function isOpen(schema: JsonSchema): boolean {
  const { type, description, additionalProperties: rest } = schema;
  if (schema.$ref ?? schema.anyOf ?? schema.oneOf ?? schema.allOf) return false;
  if (type === undefined) return !(description ?? schema.enum ?? "const" in schema);
  if (!hasType(schema, "object") || rest === false) return false;
  // A map with typed values leaves only its keys open, which a description can explain.
  if (isRecord(rest) && rest.type && description) return false;
  // With an empty `properties` and nothing else, it is a marker, as in { workspace: {} }.
  return Boolean(rest) || !schema.properties;
}

/** The first place that takes an object and, in none of its forms, names a member. */
function openPlace(places: Place[], root: JsonSchema): Place | undefined {
  const names = (form: JsonSchema): boolean => Object.keys(form.properties ?? {}).length > 0;
  const guided = new Set(
    places.filter(({ schema }) => formsOf(schema, root).some(names)).map(({ path }) => path),
  );
  return places.find(({ path, schema }) => !guided.has(path) && isOpen(schema));
}

function* argumentFindings(tool: Tool, argument: Argument, policy: Policy): Generator<Finding> {
  const { path, schema, forms, description, places } = argument;
  const name = snakeCase(path);
  if (!description && !explainsItself(argument)) {
    yield found(
      "description",
      `${path} has no description.`,
      "Say what it is and where the model gets it, with v.description() or a spec's `description`.",
    );
  }
  const depth = depthOf(schema, tool.inputSchema) + 1;
  if (depth > policy.max_depth) {
    const how = depth === Infinity ? "is recursive" : `makes the input ${depth} objects deep`;
    yield found(
      "nesting",
      `${path} ${how}; the limit is ${policy.max_depth} levels.`,
      "Take flat arguments, and build the nested value in run.",
    );
  }
  const open = openPlace(places, tool.inputSchema);
  if (open) {
    yield found(
      "open-object",
      `${open.path} is open-ended, so the model must guess what goes in it.`,
      "Name the members that the agent needs, or hide it.",
    );
  }
  const defaulted = forms.some((form) => "default" in form) || /default/i.test(description);
  if (LIMIT.test(name) && !defaulted && forms.some((form) => hasType(form, "number", "integer"))) {
    yield found(
      "limit-default",
      `${path} has no default, so the model or the upstream decides how much comes back.`,
      "Give it a small default, with v.optional(schema, 20) or a spec's `default`.",
    );
  }
  const isDate =
    /date|time/.test(name) ||
    DATE.test(description) ||
    forms.some(({ format }) => format === "date" || format === "date-time");
  const absolute = isDate && !forms.some((form) => form.enum);
  if (tool.annotations?.readOnlyHint && START.test(name) && absolute) {
    yield found(
      "date-window",
      `${path} makes the model work out a date, and it may not know today's.`,
      'Take a window, such as "day", "week" or "month", and work out the date in run.',
    );
  }
}

/** Every collection has the same query arguments, so a model learns them once and they count as one. */
function argumentCount(all: Argument[]): number {
  const isCollection = QUERY.every((name) => all.some(({ path }) => path === name));
  return isCollection ? all.length - QUERY.length + 1 : all.length;
}

/** What makes one tool hard for a model to call well. */
export function designFindings(tool: Tool, all: Argument[], policy: Policy): Finding[] {
  const findings: Finding[] = all.flatMap((argument) =>
    [...argumentFindings(tool, argument, policy)].map((one) => ({
      ...one,
      argument: argument.path,
    })),
  );
  if (!tool.description?.trim()) {
    findings.push(
      found("description", "It has no description.", "Say what it does and when to use it.", {
        level: "error",
      }),
    );
  }
  const count = argumentCount(all);
  if (count > policy.max_arguments) {
    findings.push(
      found(
        "many-arguments",
        `It has ${count} arguments; the limit is ${policy.max_arguments}.`,
        "Fix or hide those that the agent does not need, or make one tool for each job.",
      ),
    );
  }
  return findings;
}
