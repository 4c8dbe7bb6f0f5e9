import { exposureFindings } from "../../shared/tooling.ts";
import type { JsonSchema, Tool } from "../../shared/tooling.ts";

/** Whether `toolmask check` would object to leaving this argument to the model. */
export function isSensitive(tool: string, path: string, schema: JsonSchema): boolean {
  const argument = { path, schema, forms: [schema], description: "", places: [{ path, schema }] };
  const subject = { name: tool, inputSchema: {} } as Tool;
  return exposureFindings(subject, [argument], []).length > 0;
}

/** It names whose data is reached, which may or may not be the model's choice to make. */
export function namesOwner(name: string): boolean {
  return /^(owner|user(name)?|org(ani[sz]ation)?|account|customer|workspace|guild|team)(_id)?$/.test(
    name,
  );
}
