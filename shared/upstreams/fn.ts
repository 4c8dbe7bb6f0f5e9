import type { Call } from "../mask/call.ts";
import { effectTraits, requireLabels, systemValues } from "../mask/operation.ts";
import type {
  Effect,
  EffectOptions,
  Label,
  Operation,
  SystemArgs,
  SystemValues,
} from "../mask/operation.ts";
import { readSetting } from "../mask/setting.ts";
import type { Setting } from "../mask/setting.ts";
import { withDeadline } from "./deadline.ts";

export type Settings = Readonly<Record<string, Setting<unknown>>>;
type None = Record<never, never>;

export interface FnContext<Env extends Settings, System extends SystemArgs> {
  env: { [Name in keyof Env]: Env[Name] extends Setting<infer Value> ? Value : never };
  system: SystemValues<System>;
  signal: AbortSignal;
}

export interface FnOptions<
  Input,
  Output,
  Env extends Settings,
  System extends SystemArgs,
> extends EffectOptions {
  name: string;
  effect: Effect;
  labels: readonly Label[];
  /** The variables, secrets and bindings that `run` gets. */
  env?: Env;
  system?: System;
  /** Default: 10,000. */
  timeoutMs?: number;
  run: (input: Input, context: FnContext<Env, System>) => Output | Promise<Output>;
}

/** Makes an operation of any function, such as a vendor SDK's method or a library's tool. */
export function fn<Input, Output, Env extends Settings = None, System extends SystemArgs = None>(
  options: FnOptions<Input, Output, Env, System>,
): Operation<Input, Output> {
  const { name, run, system = {}, timeoutMs = 10_000 } = options;
  return {
    kind: "operation",
    name,
    upstream: name,
    ...effectTraits(options.effect, options),
    labels: requireLabels(`fn ${name}`, options.labels),
    system,
    needs: Object.values<Setting<unknown>>(options.env ?? {}),
    invoke: (input, call) =>
      withDeadline(name, timeoutMs, call, async (signal) =>
        run(input, fnContext(options, call, signal)),
      ),
  };
}

export function fnContext<Env extends Settings, System extends SystemArgs>(
  { env, system }: { env?: Env; system?: System },
  call: Call,
  signal: AbortSignal,
): FnContext<Env, System> {
  const values = Object.entries<Setting<unknown>>(env ?? {}).map(([key, setting]) => [
    key,
    readSetting(setting, call.env),
  ]);
  const context = {
    env: Object.fromEntries(values),
    system: systemValues(system ?? {}, call),
    signal,
  };
  return context as FnContext<Env, System>;
}
