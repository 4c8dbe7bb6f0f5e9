import { isRecord } from "../../../shared/tooling.ts";
import type { JsonSchema } from "../../../shared/tooling.ts";
import { capital, snake, words } from "../text.ts";
import { secretsIn } from "./body-secrets.ts";
import type { Graphql } from "./graphql.ts";
import { inferSchema } from "./infer-schema.ts";
import { fieldsOf, FILE } from "./read-command.ts";
import type { Body } from "./read-command.ts";
import { firstPage, isPaging, requirePlainNames, settingKind } from "./values.ts";

const BINARY = { type: "string", format: "binary" } as const;

/** The schema of a value in a query or a form, where all is text. */
function textSchema(name: string, value: unknown): JsonSchema {
  if (value === FILE) return BINARY;
  if (Array.isArray(value)) return { type: "array", items: textSchema(name, value[0]) };
  if (isPaging(name, value) && /^\d{1,6}$/.test(value as string)) return { type: "integer" };
  if (
    /(time|start|end|since|until|from|to|after|before|_at|period\d)$/.test(snake(name)) &&
    /^1\d{9}(\.\d+)?$/.test(value as string)
  )
    return { type: "number", format: "unix-time" };
  return inferSchema(value);
}

/** The schema of a parameter or of a member of the body. */
export function argumentSchema(name: string, value: unknown, isText: boolean): JsonSchema {
  const kind = settingKind(name, value);
  if (kind === "fixed") return { const: value };
  if (kind !== "default") {
    const schema = isText ? textSchema(name, value) : inferSchema(value, name, true);
    const first = firstPage(name, value);
    // Paging is detected from these words. A minimum could refuse a value that the API takes.
    const description = `${capital(words(name).join(" "))}, ${first}-based`;
    return first === undefined ? schema : { ...schema, description };
  }
  const isFlag = typeof value === "boolean" || (isText && /^(true|false)$/.test(value as string));
  return isFlag
    ? { type: "boolean", default: String(value) === "true" }
    : { type: "string", default: value };
}

/** For an object that holds a secret: its members are arguments of their own, so that one can be filled. */
function openedSchema(name: string, value: unknown, known: string[]): JsonSchema | undefined {
  if (!isRecord(value) || secretsIn([name], value, known).length === 0) return undefined;
  return { ...membersSchema(value, false, known), "x-toolmask-arguments": true };
}

export function bodySchema(body: Body, known: string[]): JsonSchema {
  if (body.value === FILE) return BINARY;
  if (Object.keys(fieldsOf(body)).length === 0) return inferSchema(body.value, "", true);
  return membersSchema(fieldsOf(body), !/json/i.test(body.type), known);
}

function membersSchema(members: object, isText: boolean, known: string[]): JsonSchema {
  const fields = Object.entries(members);
  requirePlainNames(fields);
  return {
    type: "object",
    properties: Object.fromEntries(
      fields.map(([name, value]) => [
        name,
        openedSchema(name, value, known) ?? argumentSchema(name, value, isText),
      ]),
    ),
    required: fields.flatMap(([name, value]) =>
      value === null || isPaging(name, value) ? [] : name,
    ),
  };
}

export function graphqlSchema({ query, variables, values }: Graphql, known: string[]): JsonSchema {
  const members = Object.entries(variables.properties!).map(
    ([name, schema]) => [name, openedSchema(name, values[name], known) ?? schema] as const,
  );
  const held = { properties: Object.fromEntries(members), "x-toolmask-arguments": true };
  // The variables come first, so that one named `query` keeps its name.
  const properties = {
    ...(members.length > 0 && { variables: { ...variables, ...held } }),
    query: { const: query },
  };
  return { type: "object", properties, required: Object.keys(properties) };
}
