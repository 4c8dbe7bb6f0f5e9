import { isJsonType } from "../../../shared/tooling.ts";
import type { JsonSchema } from "../../../shared/tooling.ts";
import { forms, isFile, isScalar, itemForms, properties } from "../forms.ts";
import { follow, Refusal } from "../openapi.ts";
import type { Description } from "../openapi.ts";
import type { Operation } from "../operations.ts";
import type { Choices } from "./choices.ts";
import { styleOf } from "./field.ts";
import type { Field, Request } from "./field.ts";
import { chooseVariants } from "./variants.ts";

/** A body that is neither JSON nor a form is the model's text, or a file. */
function rawBody(types: string[], description?: string): Request {
  const text = types.find((type) => /^text\/[^*]|[/+-](xml|yaml|ndjson|graphql|sql)\b/.test(type));
  const field = {
    name: "body",
    wire: "",
    place: "body",
    required: true,
    schema: { type: "string" },
  } as const;
  if (text)
    return { fields: [{ ...field, description: description ?? `As ${text}` }], contentType: text };
  const only = types.length === 1 && !types[0]!.includes("*") ? types[0] : undefined;
  return { fields: [{ ...field, name: "file", file: "one", description }], contentType: only };
}

function filesIn(api: Description, schema: unknown): Field["file"] {
  const form = forms(api, schema).find((one) => itemForms(api, one).some(isFile));
  return form && (form.type === "array" ? "many" : "one");
}

/** The members of an object that is marked as holding arguments. */
function membersOf(within: string[], { properties: members = {}, required }: JsonSchema): Field[] {
  return Object.entries(members).flatMap(([wire, schema]): Field[] => {
    if (schema["x-toolmask-arguments"]) return membersOf([...within, wire], schema);
    const field = { name: wire, wire, place: "body", within, schema, needed: true } as const;
    return [{ ...field, required: required?.includes(wire) ?? false }];
  });
}

export function readBody(
  api: Description,
  operation: Operation,
  choices: Choices,
  notes: string[],
): Request {
  const { content = {}, required, description } = follow(api, operation.requestBody ?? {});
  const types = Object.keys(content);
  if (types.length === 0 && choices.variant) throw new Refusal("--variant: it has no body.");
  if (types.length === 0) return { fields: [] };
  const type =
    types.find((one) => isJsonType(one) || one === "*/*") ??
    types.find((one) => one.startsWith("application/x-www-form-urlencoded")) ??
    types.find((one) => one.startsWith("multipart/form-data"));
  const hasNoBody = /^(get|head)$/.test(operation.method);
  if (!type) return hasNoBody ? { fields: [] } : rawBody(types, description);
  const { schema, encoding = {} } = content[type] ?? {};
  const place = isJsonType(type) || type === "*/*" ? "body" : "form";
  const multipart = type.startsWith("multipart/");
  const ownType = multipart || (isJsonType(type) && !/^application\/(json$|\*)/.test(type));
  const contentType = multipart ? "multipart/form-data" : ownType ? type : undefined;
  const merged = type.startsWith("application/merge-patch+json");

  if (hasNoBody) {
    if (!forms(api, schema)[0]?.required?.length) return { fields: [] };
    throw new Refusal(`it needs a body, which a ${operation.method.toUpperCase()} cannot have.`);
  }
  const variants = chooseVariants(api, schema, choices, notes);
  const [first = {}] = variants;
  if (!first.properties) {
    if (place === "form" && required) throw new Refusal("its form names no fields.");
    if (place === "form") return { fields: [] };
    const needed = required === true || first.type === "array" || isScalar(first);
    const own = choices.variant ? first : schema;
    const whole = { name: "body", wire: "", required: needed, schema: own, description };
    return { fields: [{ ...whole, place, merged, needed: true }], contentType };
  }
  const known = properties(variants);
  for (const name of variants.flatMap((form) => form.required ?? []))
    if (!known.has(name)) known.set(name, {});
  const fields = [...known].flatMap(([wire, part]): Field[] => {
    const wanting = variants.filter((form) => form.required?.includes(wire));
    const needed = wanting.length > 0;
    if (part?.readOnly || (needed && forms(api, part)[0]?.readOnly)) return [];
    if (part?.["x-toolmask-arguments"] && place === "body") return membersOf([wire], part);
    const style = styleOf({ ...encoding[wire], "x-tab-delimited": part?.["x-tab-delimited"] });
    // With no style, OpenAPI sends an object in a multipart form as JSON.
    const json = multipart && !style && forms(api, part)[0]?.type === "object";
    const file = multipart ? filesIn(api, part) : undefined;
    const field = {
      file,
      name: wire,
      wire,
      place,
      schema: part,
      needed,
      style,
      json,
      merged,
    } as const;
    return [{ ...field, required: wanting.length === variants.length }];
  });
  return { fields, contentType, requiredBody: required || place === "body" ? place : undefined };
}
