import { isJsonType } from "../../shared/tooling.ts";
import type { JsonSchema, Style } from "../../shared/tooling.ts";
import { forms, isFile, isScalar, properties } from "./forms.ts";
import type { Form } from "./forms.ts";
import { follow, Refusal } from "./openapi.ts";
import type { Description } from "./openapi.ts";
import type { Operation } from "./operations.ts";
import { sentences, snake, some, usable } from "./text.ts";

export type Place = "path" | "query" | "headers" | "cookies" | "body" | "form";

/** A parameter, a field of the body, or the whole body. */
export interface Field {
  /** As the model sees it. */
  name: string;
  /** As the API spells it. Empty for a whole body. */
  wire: string;
  place: Place;
  required: boolean;
  schema: JsonSchema | undefined;
  description?: string;
  style?: Style;
  /** It is sent as JSON text. */
  json?: boolean;
  /** It is part of a JSON merge patch, where a null removes any field. */
  merged?: boolean;
}

export interface Request {
  fields: Field[];
  /** The body, when it is sent even with no field. */
  requiredBody?: Place;
  contentType?: string;
}

const PLACES = new Map<string, Place>([
  ["path", "path"],
  ["query", "query"],
  ["header", "headers"],
  ["cookie", "cookies"],
]);
const STYLES = /^(form|(space|pipe|tab)Delimited|deepObject|simple|label|matrix)$/;

/** Everything that the operation can be sent. `taken` holds the names that the credential fills. */
export function readRequest(
  api: Description,
  operation: Operation,
  taken: string[],
  notes: string[],
): Request {
  const found = new Map<string, Field>();
  const inPath = [...operation.path.matchAll(/\{([^{}]+)\}/g)].map(([, name]) => name!);
  const implied = inPath.map((name) => ({ name, in: "path" }));
  const skipped = ["accept", "content-type", "authorization"].map((name) => `header ${name}`);
  for (const given of [...implied, ...operation.parameters!]) {
    const parameter = follow<NonNullable<Operation["parameters"]>[number]>(api, given);
    const { name: wire, description, content } = parameter;
    const place = PLACES.get(parameter.in);
    if (!place || typeof wire !== "string" || !wire) {
      throw new Refusal(`a parameter has no "name", or no valid "in".`);
    }
    const key = `${parameter.in} ${place === "headers" ? wire.toLowerCase() : wire}`;
    if ([...skipped, ...taken].includes(key)) continue;
    if (place === "path" && !inPath.includes(wire)) continue;
    const [type, media] = Object.entries(content ?? {})[0] ?? [];
    found.set(key, {
      name: wire,
      wire,
      place,
      required: place === "path" || parameter.required === true,
      schema: parameter.schema ?? media?.schema ?? { type: "string" },
      description,
      style: styleOf(parameter),
      json: type !== undefined && isJsonType(type),
    });
  }
  const body = readBody(api, operation, notes);
  return { ...body, fields: named([...found.values(), ...body.fields]) };
}

function styleOf(given: Style & { "x-tab-delimited"?: unknown } = {}): Style | undefined {
  if (given["x-tab-delimited"]) return { style: "tabDelimited" };
  const style = STYLES.test(given.style ?? "") ? given.style : undefined;
  const explode = typeof given.explode === "boolean" ? given.explode : undefined;
  return style === undefined && explode === undefined ? undefined : { style, explode };
}

function readBody(api: Description, operation: Operation, notes: string[]): Request {
  const { content = {}, required, description } = follow(api, operation.requestBody ?? {});
  const types = Object.keys(content);
  if (types.length === 0) return { fields: [] };
  const type =
    types.find((one) => isJsonType(one) || one === "*/*") ??
    types.find((one) => one.startsWith("application/x-www-form-urlencoded")) ??
    types.find((one) => one.startsWith("multipart/form-data"));
  if (!type) throw new Refusal(`its body is ${some(types)}, and only JSON and forms are sent.`);
  const { schema, encoding = {} } = content[type] ?? {};
  const place = isJsonType(type) || type === "*/*" ? "body" : "form";
  const multipart = type.startsWith("multipart/");
  const ownType = multipart || (isJsonType(type) && !/^application\/(json$|\*)/.test(type));
  const contentType = multipart ? "multipart/form-data" : ownType ? type : undefined;
  const merged = type.startsWith("application/merge-patch+json");
  const all = forms(api, schema);
  const first: Form = all.find((form) => form.properties) ?? all[0] ?? {};

  if (/^(get|head)$/.test(operation.method)) {
    if (!first.required?.length) return { fields: [] };
    throw new Refusal(`it needs a body, which a ${operation.method.toUpperCase()} cannot have.`);
  }
  if (!first.properties) {
    if (place === "form" && required) throw new Refusal("its form names no fields.");
    if (place === "form") return { fields: [] };
    const needed = required === true || first.type === "array" || isScalar(first);
    const whole = { name: "body", wire: "", required: needed, schema, description };
    return { fields: [{ ...whole, place, merged }], contentType };
  }
  if (all.length > 1) notes.push(`The body has ${all.length} forms. The draft sends the first.`);
  const known = properties([first]);
  for (const name of first.required ?? []) if (!known.has(name)) known.set(name, {});
  const fields = [...known].flatMap(([wire, part]): Field[] => {
    const needed = first.required?.includes(wire) ?? false;
    if (part?.readOnly || (needed && forms(api, part)[0]?.readOnly)) return [];
    const style = styleOf({ ...encoding[wire], "x-tab-delimited": part?.["x-tab-delimited"] });
    // With no style, OpenAPI sends an object in a multipart form as JSON.
    const json = multipart && !style && forms(api, part)[0]?.type === "object";
    const field = { name: wire, wire, place, required: needed, schema: part } as const;
    return [{ ...field, style, json, merged }];
  });
  const file = multipart && fields.find((field) => forms(api, field.schema).some(isFile));
  if (file) throw new Refusal(`it uploads a file (${file.wire}), which a model cannot supply.`);
  return { fields, contentType, requiredBody: required || place === "body" ? place : undefined };
}

function named(fields: Field[]): Field[] {
  const used = new Set<string>();
  return fields.map((field, index) => {
    let name = snake(snake(field.name).slice(0, 50));
    if (!/^[a-z]/.test(name) || !usable(name)) name = snake(`value ${name}`);
    if (used.has(name)) name = `${field.place}_${name}`;
    while (used.has(name)) name = `${name}_${index}`;
    used.add(name);
    return { ...field, name, description: sentences(field.description, 160) };
  });
}
