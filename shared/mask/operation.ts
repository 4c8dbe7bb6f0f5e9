import type { Call } from "./call.ts";
import { invalid } from "./errors.ts";
import type { Need, Setting } from "./setting.ts";

/** The default of a type parameter that holds named parts. */
export type None = Record<never, never>;

export type Effect = "read" | "write";

/**
 * `private`: returns private data. `untrusted`: returns text that outsiders can write.
 * `egress`: data chosen by the model reaches somewhere outsiders can observe.
 */
export type Label = "private" | "untrusted" | "egress" | (string & {});

/** A value that the system supplies and the model never sets. */
export interface SystemArg<Value = unknown> {
  readonly kind: "system";
  readonly header?: string;
  readonly claim?: string;
  /** Says who is acting, so only a trusted party may set it. */
  readonly identity: boolean;
  readonly needs: readonly Need[];
  /** Set when the value comes from the conversation. */
  readonly saved?: { readonly name: string };
  resolve(call: Call): Value;
}

export type SystemArgs = Readonly<Record<string, SystemArg>>;

export type SystemValues<Args extends SystemArgs> = {
  -readonly [Name in keyof Args]: Args[Name] extends SystemArg<infer Value> ? Value : never;
};

/** What is known of an operation or a mask without running it. */
export interface Traits {
  readonly name: string;
  readonly effect: Effect;
  readonly idempotent: boolean;
  readonly destructive: boolean;
  readonly labels: readonly Label[];
  readonly system: SystemArgs;
  readonly needs: readonly Need[];
  /** It keeps something in the conversation, so it needs `serve({ state })`. */
  readonly stateful?: boolean;
}

/** One raw thing that can be called. Every upstream makes these. */
export interface Operation<Input = never, Output = unknown> extends Traits {
  readonly kind: "operation";
  readonly upstream: string;
  readonly timeoutMs?: number;
  /** Where its requests go, so that a deploy can refuse a loopback address. */
  readonly route?: {
    readonly url?: string | Setting;
    readonly binding?: Need;
    readonly auth?: {
      readonly values: readonly (string | Setting | SystemArg)[];
      readonly asCaller?: boolean;
    };
  };
  readonly reportsProgress?: boolean;
  /** It ends what the call began, so it still runs once the call is cancelled. */
  readonly cleansUp?: boolean;
  invoke(input: Input, call: Call): Promise<Output>;
}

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

export function systemValue<Value>(arg: SystemArg<Value>, call: Call): Value {
  if (!call.system.has(arg)) call.system.set(arg, arg.resolve(call));
  return call.system.get(arg) as Value;
}

export function systemValues(args: SystemArgs, call: Call): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  for (const name in args) values[name] = systemValue(args[name]!, call);
  return values;
}
