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

type Settings = Readonly<Record<string, Setting<unknown>>>;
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
  const settings = Object.entries<Setting<unknown>>(options.env ?? {});
  return {
    kind: "operation",
    name,
    upstream: name,
    ...effectTraits(options.effect, options),
    labels: requireLabels(`fn ${name}`, options.labels),
    system,
    needs: settings.map(([, setting]) => setting),
    invoke: (input, call) =>
      withDeadline(name, timeoutMs, call, async (signal) => {
        const env = Object.fromEntries(
          settings.map(([key, setting]) => [key, readSetting(setting, call.env)]),
        );
        return run(input, { env, system: systemValues(system, call), signal } as FnContext<
          Env,
          System
        >);
      }),
  };
}
