import type { DefaultFields } from "../../mask/define-mask.ts";
import { fieldPaths } from "./field-paths.ts";
import { onRequest } from "./on-request.ts";

/**
 * For a mask's `show`: the fields of `output` that are sent unasked, as dotted paths. The model can
 * ask for the others by name.
 */
export function defaultFields<Path extends string>(...paths: Path[]): DefaultFields<NoInfer<Path>> {
  return {
    paths,
    apply: (definition) => onRequest(definition, fieldPaths(definition.output.json!), paths),
  };
}
