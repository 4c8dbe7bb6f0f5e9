import { compact } from "../schema/compact.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import { isPortable, withoutPatterns } from "../schema/patterns.ts";
import { noteField } from "./result.ts";
import type { Mask } from "./types.ts";

/** A mask as `tools/list` shows it. */
export interface Tool {
  name: string;
  title?: string;
  description: string;
  inputSchema: JsonSchema;
  outputSchema?: JsonSchema;
  annotations: Record<string, boolean>;
}

export function toTool(mask: Mask): Tool {
  const { name, title, description, examples } = mask;
  // A long mask may answer with a handle, which its schema would forbid.
  const output = mask.structured && !mask.long ? mask.output.json : undefined;
  const writes = { destructiveHint: mask.destructive, idempotentHint: mask.idempotent };
  return {
    name,
    ...(title && { title }),
    description,
    inputSchema: listedSchema({ ...mask.input.json, ...(examples?.length && { examples }) }),
    ...(output && { outputSchema: listedSchema(withNoteField(output)) }),
    ...mask.listing,
    annotations: {
      readOnlyHint: mask.effect === "read",
      ...(mask.effect === "write" && writes),
      openWorldHint: mask.labels.includes("untrusted") || mask.labels.includes("egress"),
    },
  };
}

/** A schema as model APIs take it. Calls are still checked against the patterns that it leaves out. */
export function listedSchema(schema: JsonSchema): JsonSchema {
  return withoutPatterns(compact(schema), isPortable);
}

/** A union at the root is left out, since its closed options would forbid the note. */
function withNoteField(output: JsonSchema): JsonSchema {
  const { anyOf: _, oneOf: __, allOf: ___, ...schema } = output;
  const field = noteField(output);
  const note = schema.properties?.[field] ?? { type: "string" };
  return { ...schema, properties: { ...schema.properties, [field]: note } };
}
