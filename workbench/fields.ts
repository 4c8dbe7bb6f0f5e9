import type { Field } from "../shared/registry/fields.ts";
import { parseJson } from "../shared/util/json.ts";

export { argumentsIn, fieldsIn } from "../shared/registry/fields.ts";
export type { Field };

/** What a person typed for an argument: as it stands for text, and otherwise JSON. */
export function typedValue(text: string, { type }: Field): unknown {
  const value = /^string( or null)?$/.test(type) ? undefined : parseJson(text);
  return value === undefined ? text : value;
}

export const asTyped = (value: unknown): string =>
  typeof value === "string" ? value : (JSON.stringify(value) ?? "");
