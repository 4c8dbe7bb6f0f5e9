import { checkedAudience } from "../mask/audience.ts";
import type { AudienceOptions } from "../mask/audience.ts";
import { checkedCache, effectTraits, requireLabels, systemValues } from "../mask/operation.ts";
import type { EffectOptions } from "../mask/operation.ts";
import { readSetting } from "../mask/setting.ts";
import type { Setting } from "../mask/setting.ts";
import type {
  Call,
  Effect,
  Label,
  None,
  Operation,
  Progress,
  SystemArgs,
  SystemValues,
} from "../mask/types.ts";
import { withDeadline } from "../util/deadline.ts";
import { MaskError } from "../util/errors.ts";
import { redact } from "../util/redact.ts";
import type { CacheOption } from "./cache-option.ts";

export type Settings = Readonly<Record<string, Setting<unknown>>>;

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
  Reports extends boolean = false,
>
  extends EffectOptions, CacheOption, AudienceOptions<NoInfer<Input>, SystemValues<System>> {
  name: string;
  effect: Effect;
  labels: readonly Label[];
  /** The variables, secrets and bindings that `run` gets. */
  env?: Env;
  system?: System;
  /** Default: 10,000. */
  timeoutMs?: number;
  /** Gives `run` a `progress` function. What it reports goes to a client that asks for progress. */
  progress?: Reports;
  run: (
    input: Input,
    context: FnContext<Env, System> & (Reports extends true ? Reporter : unknown),
  ) => Output | Promise<Output>;
}

interface Reporter {
  progress: (step: Progress) => void;
}

/** Makes an operation of any function, such as a vendor SDK's method or a library's tool. */
export function fn<
  Input,
  Output,
  Env extends Settings = None,
  System extends SystemArgs = None,
  Reports extends boolean = false,
>(options: FnOptions<Input, Output, Env, System, Reports>): Operation<Input, Output> {
  const { name, run, system = {}, timeoutMs = 10_000 } = options;
  return {
    kind: "operation",
    name,
    upstream: name,
    timeoutMs,
    ...effectTraits(options.effect, options),
    labels: requireLabels(`fn ${name}`, options.labels),
    audience: checkedAudience(`fn ${name}`, options),
    cache: checkedCache(`fn ${name}`, options.effect, options),
    system,
    needs: Object.values<Setting<unknown>>(options.env ?? {}),
    reportsProgress: options.progress,
    invoke: (input, call) =>
      withDeadline(name, timeoutMs, call, async (signal) => {
        const context = fnContext(options, call, signal);
        if (options.progress) Object.assign(context, reporter(call));
        try {
          return await run(input, context as Parameters<typeof run>[1]);
        } catch (error) {
          // Only `fail()` is the author's word that nothing was changed. Any other error, such as
          // that of a mask which `run` calls, knows nothing of what `run` did before.
          if (!(error instanceof MaskError) || error.kind === "failed") throw error;
          throw new MaskError(error.kind, { ...error.facts, uncertain: true }, error.message);
        }
      }),
  };
}

function reporter(call: Call): Reporter {
  return {
    progress: ({ progress, total, message }) =>
      call.progress?.({ progress, total, message: redact(message, call.secrets) }),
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
