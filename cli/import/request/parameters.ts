import { isJsonType } from "../../../shared/tooling.ts";
import { follow, Refusal } from "../openapi.ts";
import type { Description } from "../openapi.ts";
import type { Operation } from "../operations.ts";
import { readBody } from "./body.ts";
import type { Choices } from "./choices.ts";
import { styleOf } from "./field.ts";
import type { Field, Place, Request } from "./field.ts";
import { named } from "./names.ts";

const PLACES = new Map<string, Place>([
  ["path", "path"],
  ["query", "query"],
  ["header", "headers"],
  ["cookie", "cookies"],
]);

/** Everything that the operation can be sent. `taken` holds the names that the credential fills. */
export function readRequest(
  api: Description,
  operation: Operation,
  taken: string[],
  choices: Choices,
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
    const setsAccept = key === "header accept" && parameter.schema?.const !== undefined;
    if ([...skipped, ...taken].includes(key) && !setsAccept) continue;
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
      deprecated: parameter.deprecated,
      json: type !== undefined && isJsonType(type),
    });
  }
  const body = readBody(api, operation, choices, notes);
  return { ...body, fields: named(api, operation, [...found.values(), ...body.fields]) };
}
