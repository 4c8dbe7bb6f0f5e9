import { compact } from "./compact.ts";
import type { JsonSchema } from "./json-schema.ts";
import type { Mask } from "./mask.ts";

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
  const output = mask.structured ? mask.output.json : undefined;
  const writes = { destructiveHint: mask.destructive, idempotentHint: mask.idempotent };
  return {
    name,
    ...(title && { title }),
    description,
    inputSchema: compact({ ...mask.input.json, ...(examples?.length && { examples }) }),
    ...(output && {
      outputSchema: compact({
        ...output,
        properties: { ...output.properties, note: output.properties?.note ?? { type: "string" } },
      }),
    }),
    ...mask.listing,
    annotations: {
      readOnlyHint: mask.effect === "read",
      ...(mask.effect === "write" && writes),
      openWorldHint: mask.labels.includes("untrusted") || mask.labels.includes("egress"),
    },
  };
}
