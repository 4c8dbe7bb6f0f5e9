import { isRecord } from "../../../shared/tooling.ts";
import { isSecret } from "./values.ts";

const MAX_DEPTH = 30;
const REFUSAL =
  "holds a secret, which the model would have to write. Take it out, pass --sample, and add it to the draft as a system argument.";

/** The secrets at any depth of a body, by their paths. `known` are secret under any name. */
export function secretsIn(path: string[], value: unknown, known: string[]): [string[], string][] {
  if (path.length > MAX_DEPTH) throw new Error(`The body has over ${MAX_DEPTH} levels.`);
  if (isSecret(path.at(-1) ?? "", value, known)) {
    if (path.length > 0) return [[path, value]];
    throw new Error(`The body's text ${REFUSAL}`);
  }
  if (isRecord(value))
    return Object.entries(value).flatMap(([key, one]) => secretsIn([...path, key], one, known));
  // The model writes a list whole, so no part of one can come from a secret.
  if (Array.isArray(value) && value.some((one) => secretsIn([...path, ""], one, known).length > 0))
    throw new Error(`A list in the body ${REFUSAL}`);
  return [];
}
