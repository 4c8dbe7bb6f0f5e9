import { checkedAudience } from "../../mask/audience.ts";
import type { AudienceOptions } from "../../mask/audience.ts";
import { effectTraits, requireLabels } from "../../mask/operation.ts";
import { env, readSetting } from "../../mask/setting.ts";
import type { Setting } from "../../mask/setting.ts";
import type { Label, Operation } from "../../mask/types.ts";
import { withDeadline } from "../../util/deadline.ts";
import { MaskError, toMaskError } from "../../util/errors.ts";
import { retry } from "../../util/retry.ts";
import { isPassing } from "../status.ts";
import { resolveModel } from "./providers.ts";
import { modelStep } from "./step.ts";
import type { ModelRequest, ModelStep } from "./step.ts";

const MAX_WAIT_MS = 10_000;

export interface ModelOptions {
  /** Default: "model". */
  name?: string;
  /** Include "egress" unless the provider may see all that the conversation has read. */
  labels: readonly Label[];
  /** With "egress": the provider may see the private data of this audience, in `realm`. */
  audience?: string;
  realm?: AudienceOptions["realm"];
  /** `provider:model`. Default: the variable MODEL. */
  model?: string | Setting;
  /** Default: the variable MODEL_URL, if it is set. */
  baseUrl?: string | Setting;
  /** Default: the secret MODEL_KEY, if it is set. */
  key?: Setting;
  /** For one step, with its retries. Default: 60,000. */
  timeoutMs?: number;
  /** After a rate limit, a server error or a lost connection. Default: 2. */
  retries?: number;
}

export interface ModelInput extends ModelRequest {
  /** Fails with the code `time_limit` once `ms` have passed since an earlier step's `startedAt`. */
  within?: { ms: number; since?: number };
}

/** The clock is read here, so that a loop is a function of its operations' results. */
export type Model = Operation<ModelInput, ModelStep & { startedAt: number }>;

/** A language model as an operation: one step in, one step out. */
export function model(options: ModelOptions): Model {
  const { name = "model", timeoutMs = 60_000, retries = 2 } = options;
  const {
    model: id = env("MODEL"),
    baseUrl = env("MODEL_URL", ""),
    key = { kind: "secret", name: "MODEL_KEY", optional: true, fallback: "" },
  } = options;
  if (key.kind !== "secret") throw new TypeError(`model ${name}: \`key\` must be a secret().`);
  return {
    kind: "operation",
    name,
    upstream: name,
    timeoutMs,
    route: { url: baseUrl },
    ...effectTraits("read", {}),
    labels: requireLabels(`model ${name}`, options.labels),
    audience: checkedAudience(`model ${name}`, options),
    generates: true,
    system: {},
    needs: [id, baseUrl, key].filter((value) => typeof value !== "string"),
    async invoke({ within, ...request }, call) {
      const read = (value: string | Setting): string =>
        typeof value === "string" ? value : readSetting(value, call.env);
      const config = { model: read(id), baseUrl: read(baseUrl), key: read(key) };
      const startedAt = Date.now();
      const left = within ? (within.since ?? startedAt) + within.ms - startedAt : Infinity;
      const late = (): MaskError => new MaskError("timeout", { code: "time_limit" });
      if (left <= 0) throw late();
      try {
        return await withDeadline(name, Math.min(timeoutMs, left), call, async (signal) => {
          const resolved = await resolveModel(config);
          const policy = { retries, signal, backoffMs: 250, waitMs };
          const step = await retry(() => modelStep(resolved, request, signal), policy);
          return { ...step, startedAt };
        });
      } catch (error) {
        throw error instanceof MaskError && error.kind === "timeout" && left < timeoutMs
          ? late()
          : error;
      }
    },
  };
}

function waitMs(error: unknown, backoffMs: number): number | undefined {
  const { kind, facts } = toMaskError(error);
  if (kind !== "unreachable" && !isPassing(facts.status)) return undefined;
  const asked = facts.retryAfterSeconds;
  const ms = asked === undefined ? backoffMs : asked * 1000;
  return ms <= MAX_WAIT_MS ? ms : undefined;
}
