import { systemValue, systemValues } from "../mask/operation.ts";
import type { Audience, Call, Operation, SystemArg } from "../mask/types.ts";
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
    if (name === undefined || (fixed && call.resaved)) return undefined;
    if (typeof name !== "string" || !name.trim() || (!fixed && HOLE.test(name)))
      throw new TypeError("It must give text with no missing value in it, or `undefined`.");
    const place = realm ?? settingsOf(audience.upstream, call);
    const parts = [name, place, identityValues(call), fixed ? contextOf(call) : []];
    const key = await sha256(JSON.stringify(parts));
    return { key, name: excerpt(name, call.secrets, MAX_NAME) };
  } catch (error) {
    const { facts, message } = toMaskError(error);
    call.detail = `The audience of ${operation.name} counts as none. ${facts.detail ?? message}`;
    return undefined;
  }
}

/** All that fixed text may stand for: "this customer" is another one once any of it changes. */
function contextOf(call: Call): string[] {
  const { slots, given, headers, caller } = call;
  const saved = new Map(call.saved);
  for (const [arg, value] of given ?? []) if (arg.saved) saved.set(arg.saved.name, value);
  const sent = (arg: SystemArg): unknown =>
    caller.claims[arg.claim!] ?? given?.get(arg) ?? (arg.header && headers.get(arg.header));
  const variables = slots.variables!.map((arg) =>
    arg.kind === "system" && arg.claim ? [arg.claim, sent(arg)] : settingsOf([arg], call),
  );
  return inAnyOrder([...saved, ...variables]);
}

function settingsOf(parts: Audience["upstream"], call: Call): string[] {
  const values = parts.map((part) => {
    if (typeof part !== "object") return part;
    if (part.kind === "binding") return part.name;
    if (part.kind !== "system") return [part.name, call.env[part.name]];
    if (part.saved) return [part.saved.name, systemValue(part, call)];
    // What comes from the request has no variable.
    return part.needs.map(({ name }) => [name, call.given?.get(part) ?? call.env[name]]);
  });
  return inAnyOrder(values);
}

/** Workers list their masks in any order. */
function inAnyOrder(values: unknown[]): string[] {
  return [...new Set(values.map((value) => JSON.stringify(value ?? null)))].sort();
}
