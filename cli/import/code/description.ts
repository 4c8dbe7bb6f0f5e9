import { isSecretName, looksRandom } from "../curl/values.ts";
import { describeOperation } from "../operations.ts";
import type { Argument, Drafting } from "../request/arguments.ts";
import { inputPath } from "../request/field.ts";
import { isSensitive, isWithheld } from "../sensitive.ts";

// No address, URL or JSON, any of which may hold a credential.
const WORDS = /^[\p{L}\p{N}_./ -]{1,60}$/u;

function mayBeTold(tool: string, { name, place, fixed }: Argument): boolean {
  const text = typeof fixed?.value === "object" ? "" : String(fixed?.value as string);
  return (
    WORDS.test(text) &&
    !looksRandom(text) &&
    !/^(headers|cookies)$/.test(place) &&
    !/(^|_)(key|code)$/.test(name) &&
    !isSecretName(name) &&
    !isSensitive(tool, name, { type: "string" }) &&
    !isWithheld(name, { type: "string", form: {}, wrappers: [] }, [])
  );
}

/** A tool's description. It names what --fix has fixed, or a model could not tell what it reaches. */
export function descriptionOf({ operation, chosen }: Drafting, args: Argument[]): string {
  const fixes = [...chosen].filter(([, { how }]) => how === "fix").map(([field]) => field);
  const told = args
    .filter((arg) => fixes.some((field) => inputPath(field) === inputPath(arg)))
    .filter((arg) => mayBeTold(operation.tool, arg))
    .map(({ name, fixed }) => `${name}=${fixed!.value as string}`);
  const text = describeOperation(operation);
  return told.length > 0 ? `${text} Always uses ${told.join(", ")}.` : text;
}
