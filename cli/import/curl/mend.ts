import { isJsonType } from "../../../shared/tooling.ts";
import type { JsonSchema } from "../../../shared/tooling.ts";
import { forms, properties } from "../forms.ts";
import { follow } from "../openapi.ts";
import type { Description } from "../openapi.ts";
import type { Operation } from "../operations.ts";
import { responsesOf } from "./describe.ts";
import { sampleFile } from "./read-sample.ts";

/** What the sample shows, with whatever else the description says of the same place. */
function mended(api: Description, described: unknown, seen: JsonSchema): JsonSchema {
  // The sample has only null or an empty list here.
  if (!seen.type && !seen.anyOf) return (described ?? seen) as JsonSchema;
  const isSame = (type?: string): boolean =>
    type === seen.type || (type === "integer" && seen.type === "number");
  const same = forms(api, described).filter(({ type }) => isSame(type));
  const [first] = same;
  if (!first) return seen;
  const { description } = first;
  if (seen.items)
    return { ...seen, description, items: mended(api, first.items, seen.items as JsonSchema) };
  const known = properties(same);
  if (seen.type !== "object") return described as JsonSchema;
  if (!seen.properties)
    return known.size > 0 ? (described as JsonSchema) : { ...seen, description };
  // The keys of a map are data, which no draft may name.
  if (known.size === 0 && typeof first.additionalProperties === "object")
    return described as JsonSchema;
  const shown = Object.entries(seen.properties).map(
    ([name, part]) => [name, mended(api, known.get(name), part)] as const,
  );
  const others = [...known].filter(([name]) => !Object.hasOwn(seen.properties!, name));
  return { ...seen, description, properties: Object.fromEntries([...shown, ...others]) };
}

/** The operation, with its answer described by a saved one wherever the two differ. */
export async function withSample(
  api: Description,
  operation: Operation,
  path: string,
): Promise<Operation> {
  const sample = await sampleFile(path);
  if (!sample.type) throw new Error(`${path} is empty.`);
  const [, success = {}] =
    Object.entries(operation.responses ?? {}).find(([status]) => /^(2|default)/.test(status)) ?? [];
  const [, media] =
    Object.entries(follow(api, success).content ?? {}).find(
      ([type]) => isJsonType(type) || type === "*/*",
    ) ?? [];
  const schema = isJsonType(sample.type)
    ? mended(api, media?.schema, sample.schema)
    : sample.schema;
  const { headers } = follow(api, success);
  const { 200: seen } = responsesOf({ ...sample, schema })!;
  return {
    ...operation,
    responses: { 200: { ...seen, headers: { ...seen!.headers, ...headers } } },
  };
}
