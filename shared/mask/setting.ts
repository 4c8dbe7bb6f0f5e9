import { MaskError } from "../util/errors.ts";

export type Env = Readonly<Record<string, unknown>>;

/** Something that a Worker's configuration must supply. */
export interface Need {
  readonly kind: "variable" | "secret" | "binding";
  readonly name: string;
  readonly optional?: boolean;
  /** Needed only while these variables have these values. */
  readonly when?: Readonly<Record<string, string>>;
}

/** A reference to the Worker's environment, read when a call needs it. */
export interface Setting<Value = string> extends Need {
  readonly fallback?: Value;
}

export function env(name: string, fallback?: string | Pick<Need, "when">): Setting {
  if (typeof fallback !== "string") return { kind: "variable", name, ...fallback };
  return { kind: "variable", name, fallback, optional: true };
}

/** Like `env`, but its value is removed from every result, error and log. */
export function secret(name: string, options: Pick<Need, "when"> = {}): Setting {
  return { kind: "secret", name, ...options };
}

export function binding<Value = { fetch: typeof fetch }>(name: string): Setting<Value> {
  return { kind: "binding", name };
}

export function readSetting<Value>(setting: Setting<Value>, from: Env): Value {
  const value = from[setting.name];
  if (value === undefined || value === null || value === "") {
    if (setting.fallback !== undefined) return setting.fallback;
    throw new MaskError("config", { detail: `The ${setting.kind} ${setting.name} is not set.` });
  }
  if (setting.kind === "binding") return value as Value;
  // A value piped into `wrangler secret put` often ends in a line break.
  return (typeof value === "string" ? value.trim() : JSON.stringify(value)) as Value;
}

export function uniqueNeeds(needs: readonly Need[]): Need[] {
  const keyed = needs.map((need) => [JSON.stringify([need.name, need.optional, need.when]), need]);
  return [...new Map(keyed as [string, Need][]).values()];
}
