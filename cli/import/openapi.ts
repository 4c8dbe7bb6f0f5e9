import { isRecord, resolveRef } from "../../shared/tooling.ts";
import type { JsonSchema, Style } from "../../shared/tooling.ts";

// The parts of OpenAPI 3 that are read. Nothing validates them, so they enter code only as literals.

export interface Server {
  url: string;
  variables?: Record<string, { default?: string }>;
}

export interface Scheme {
  type?: string;
  scheme?: string;
  in?: string;
  name?: string;
  description?: string;
}

export type Content = Record<string, { schema?: JsonSchema; encoding?: Record<string, Style> }>;

export interface Parameter extends Style {
  name: string;
  in: string;
  required?: boolean;
  deprecated?: boolean;
  description?: string;
  schema?: JsonSchema;
  content?: Content;
  "x-tab-delimited"?: boolean;
}

export interface OperationObject {
  operationId?: string;
  summary?: string;
  description?: string;
  tags?: string[];
  deprecated?: boolean;
  servers?: Server[];
  security?: Record<string, unknown>[];
  parameters?: Parameter[];
  requestBody?: { required?: boolean; description?: string; content?: Content };
  responses?: Record<string, { content?: Content; headers?: object }>;
}

export interface Description {
  /** Where it was downloaded from. */
  url?: string;
  info?: { title?: string };
  servers?: Server[];
  security?: Record<string, unknown>[];
  paths?: Record<string, Record<string, unknown> & Pick<OperationObject, "servers" | "parameters">>;
  components?: { securitySchemes?: Record<string, Scheme>; schemas?: Record<string, JsonSchema> };
}

/** Why an operation cannot be drafted. */
export class Refusal extends Error {}

/** For a part that nobody has asked for, which must not stop the draft. */
export function unlessRefused<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** What one `$ref` points to. */
export function target(api: Description, ref: string): object {
  if (!ref.startsWith("#")) {
    throw new Refusal(
      `it refers to ${ref}, and other files are never fetched. Bundle the description into one file first.`,
    );
  }
  const found = resolveRef(ref.replace(/%(?![\da-f]{2})/gi, "%25"), api as JsonSchema);
  if (found === undefined) throw new Refusal(`it refers to ${ref}, which does not exist.`);
  return isRecord(found) ? found : {};
}

/** The node, or the end of its chain of `$ref`s. */
export function follow<Node extends object>(api: Description, node: Node): Node {
  for (let hops = 0; hops < 32; hops++) {
    const { $ref, ...own } = (node ?? {}) as JsonSchema;
    if (typeof $ref !== "string") return own as Node;
    node = { ...target(api, $ref), ...own } as Node;
  }
  throw new Refusal("its references go round in a circle.");
}
