import { systemValue, systemValues } from "../mask/operation.ts";
import type { Audience, Call, Operation } from "../mask/types.ts";
import { toMaskError } from "../util/errors.ts";
import { excerpt } from "../util/redact.ts";
import { sha256 } from "../util/sha256.ts";
import { identityValues } from "./identity.ts";
import type { AudienceId } from "./taint-rules.ts";

const MAX_NAME = 200;
// What a template makes of an argument that is missing or is not text. Two of these could match.
const HOLE = /\b(undefined|null|NaN)\b|\[object /;

/** The audience of one use of an operation. One that cannot be told counts as none, which closes most. */
export async function audienceOf(
  operation: Operation,
  input: unknown,
  call: Call,
): Promise<AudienceId | undefined> {
  const { audience } = operation;
  if (!audience) return undefined;
  try {
    const { of, realm } = audience;
    const fixed = typeof of === "string";
    const system = systemValues(operation.system, call);
    const name: unknown = fixed ? of : of(input as never, system as never);
    if (name === undefined) return undefined;
    if (typeof name !== "string" || !name.trim() || (!fixed && HOLE.test(name)))
      throw new TypeError("It must give text with no missing value in it, or `undefined`.");
    // "This customer" is another one once the saved value changes.
    const saved = Object.values(operation.system).filter((arg) => fixed && arg.saved);
    const parts = [
      name,
      realm ?? upstreamOf(audience, call),
      identityValues(call),
      saved.map((arg) => systemValue(arg, call)),
    ];
    const key = await sha256(JSON.stringify(parts));
    return { key, name: excerpt(name, call.secrets, MAX_NAME) };
  } catch (error) {
    const { facts, message } = toMaskError(error);
    call.detail = `The audience of ${operation.name} counts as none. ${facts.detail ?? message}`;
    return undefined;
  }
}

function upstreamOf({ of, upstream }: Audience, call: Call): string[] {
  // "This repository" is another one in a Worker that is set up for another.
  const variables = typeof of === "string" ? call.slots.variables! : [];
  const values = [...upstream, ...variables].map((part) => {
    if (typeof part !== "object") return part;
    if (part.kind === "binding") return part.name;
    if (part.kind !== "system") return [part.name, call.env[part.name]];
    if (part.saved) return [part.saved.name, systemValue(part, call)];
    // What comes from the request has no variable, and is either identity or harmless.
    return part.needs.map(({ name }) => [name, call.given?.get(part) ?? call.env[name]]);
  });
  // Workers list their masks in any order.
  return [...new Set(values.map((value) => JSON.stringify(value ?? null)))].sort();
}
