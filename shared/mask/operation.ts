import { invalid } from "../util/errors.ts";
import type { Call, Effect, Label, SystemArg, SystemArgs, Traits } from "./types.ts";

export interface EffectOptions {
  /** Repeating it changes nothing more, so it may be retried. Default: true for reads. */
  idempotent?: boolean;
  /** It may overwrite or delete. Default: true for writes. */
  destructive?: boolean;
}

export function effectTraits(
  effect: Effect,
  options: EffectOptions,
): Pick<Traits, "effect" | "idempotent" | "destructive"> {
  const writes = effect !== "read";
  return {
    effect: writes ? "write" : "read",
    idempotent: options.idempotent ?? !writes,
    destructive: writes && (options.destructive ?? true),
  };
}

export function requireLabels(owner: string, labels: readonly Label[]): readonly Label[] {
  if (Array.isArray(labels)) return labels;
  return invalid(owner, 'set `labels` to those of "private", "untrusted" and "egress" that apply.');
}

export function checkedCache<Cache extends object>(
  owner: string,
  effect: Effect,
  { cache }: { cache?: Cache },
): Cache | undefined {
  if (cache && effect !== "read") invalid(owner, "it writes, so it cannot have `cache`.");
  if (cache && !("slot" in Object(cache)))
    invalid(owner, "`cache` must look like cacheFor(60_000).");
  return cache;
}

export function systemValue<Value>(arg: SystemArg<Value>, call: Call): Value {
  if (!call.system.has(arg)) call.system.set(arg, arg.resolve(call));
  return call.system.get(arg) as Value;
}

export function systemValues(args: SystemArgs, call: Call): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  for (const name in args) values[name] = systemValue(args[name]!, call);
  return values;
}
