export interface JsonSchema {
  [keyword: string]: unknown;
  type?: string | string[];
  description?: string;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: boolean | JsonSchema;
  items?: JsonSchema;
  prefixItems?: JsonSchema[];
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  allOf?: JsonSchema[];
  enum?: unknown[];
  minItems?: number;
  minLength?: number;
  $ref?: string;
  $defs?: Record<string, JsonSchema>;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function jsonType(value: unknown): string {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

/** Whether a plain schema admits values of this JSON type. */
export function admits(schema: JsonSchema, type: string): boolean {
  const values = schema.const !== undefined ? [schema.const] : schema.enum;
  if (values) return values.some((value) => jsonType(value) === type);
  const declared = schema.type;
  if (declared === undefined) return true;
  if (typeof declared !== "string") return declared.some((one) => admits({ type: one }, type));
  return declared === type || (declared === "integer" && type === "number");
}
