import { isJsonType } from "../../../shared/tooling.ts";
import type { JsonSchema } from "../../../shared/tooling.ts";
import { forms, isFile } from "../forms.ts";
import { follow } from "../openapi.ts";
import type { Description } from "../openapi.ts";
import type { Operation } from "../operations.ts";
import { words } from "../text.ts";
import { isRows, isSingle, valueOf } from "./value.ts";
import type { Value } from "./value.ts";
import { asDocument, asElement } from "./xml-layout.ts";

/** What an operation gives when it succeeds. */
export type Answer =
  | { kind: "nothing" | "text" }
  | { kind: "file"; types: string[] }
  | {
      kind: "data";
      /** The function that reads it, unless it is JSON. */
      format?: "csv" | "xml";
      value: Value;
      /** It is a list, or one record in place of that. */
      varies?: boolean;
      /** The lower-case names of the headers that it declares. */
      headers: string[];
    };

const ASKS =
  /^(search|query|find|list|lookup|filter|get|fetch|retrieve|render|preview|validate|calculate|compute|translate|convert|generate|completions?|embeddings?|analy[sz]e|classify|detect|estimate|evaluate|predict|graphql)$/;

/** The words of the path, which say what the operation is about. */
export const topicOf = ({ path }: Operation): string[] => words(path.replace(/\{[^{}]*\}/g, ""));

/** Whether a POST is sent for its answer, as a search is. */
export function asks(operation: Operation): boolean {
  const parts = operation.tool.split("_");
  const names = [parts[0]!, topicOf(operation).at(-1) ?? ""];
  const searches = parts.includes("search") && !/^(create|add|save)$/.test(parts[0]!);
  return operation.method === "post" && (searches || names.some((name) => ASKS.test(name)));
}

/** `wanted` is false where the call is made for its effect, so an answer with no fields is dropped. */
export function readAnswer(api: Description, operation: Operation, wanted: boolean): Answer {
  const successes = Object.entries(operation.responses ?? {})
    .filter(([status]) => status.startsWith("2"))
    .map(([, response]) => follow(api, response))
    // Some descriptions refer to a schema where a response belongs.
    .map(
      (one) => ("properties" in one ? { content: { "*/*": { schema: one } } } : one) as typeof one,
    );
  if (successes.length === 0) successes.push(follow(api, operation.responses?.default ?? {}));
  const { content = {}, headers = {} } =
    successes.find((one) => Object.keys(one.content ?? {}).length > 0) ?? {};
  const types = Object.keys(content);
  const typed = (pattern: RegExp): JsonSchema | undefined =>
    content[types.find((type) => pattern.test(type)) ?? ""]?.schema;
  const json = content[types.find(isJsonType) ?? "*/*"]?.schema;
  const data = {
    kind: "data" as const,
    headers: Object.keys(headers).map((name) => name.toLowerCase()),
  };

  if (operation.method === "head") return { kind: "nothing" };
  const file = json !== undefined && forms(api, json).some(isFile);
  if (json && !file) {
    const value = valueOf(api, json);
    // A diff or a log is often described as a JSON string, and sent as it is.
    const isBare = isSingle(value) && value.type === "string" && operation.method === "get";
    if (isBare) return { kind: "text" };
    // A path that names a file or a folder gives a record or a list, and some say so only in prose.
    const said = /\bor (a list|an array) of\b/i.test(
      `${operation.summary} ${operation.description}`,
    );
    const varies = forms(api, json).some((form) => form.properties) && (said || isRows(value));
    return { ...data, varies, value: varies ? { ...value, wrappers: ["list"] } : value };
  }
  const table = typed(/^text\/(csv|tab-separated-values)/);
  const rows = table && valueOf(api, table, (name, schema) => [name, schema]);
  if (rows && isRows(rows)) return { ...data, format: "csv", value: rows };
  const markup = typed(/[/+]xml\b/);
  const document = markup && asDocument(api, markup);
  if (document) {
    const value = valueOf(api, document, (name, schema) => asElement(api, name, schema));
    return { ...data, format: "xml", value };
  }
  if (!wanted || (types.length === 0 && operation.responses?.[204])) return { kind: "nothing" };
  const isText = (type: string): boolean => isJsonType(type) || /^text\/|xml|yaml|^\*/.test(type);
  const packs = /^(archive|zip|zipball|tarball)$/.test(topicOf(operation).at(-1) ?? "");
  if (!file && !packs && (types.length === 0 || types.some(isText))) return { kind: "text" };
  // A type that stands for any file sets no bound.
  const exact = types.every(
    (type) => /^[a-z]+\/([\w.+-]+|\*)$/.test(type) && !/json|octet-stream/.test(type),
  );
  return { kind: "file", types: exact ? types : [] };
}
