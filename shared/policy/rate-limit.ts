import { binding, readSetting } from "../mask/setting.ts";
import type { Guard } from "../mask/types.ts";
import { invalid, MaskError } from "../util/errors.ts";

export interface RateLimitOptions {
  /** A `[[ratelimits]]` binding, which holds the limit. */
  binding: string;
  /** The binding's period, which a Worker cannot read. Default: 60. */
  periodSeconds?: 10 | 60;
}

interface RateLimiter {
  limit(options: { key: string }): Promise<{ success: boolean }>;
}

/** A guard that counts the calls of each caller to each mask that has it. */
export function rateLimit({ binding: name, periodSeconds = 60 }: RateLimitOptions): Guard<unknown> {
  const limiter = binding<RateLimiter>(name);
  const withCall: Guard["withCall"] = async ({ caller, headers, env }, mask) => {
    const who = caller.anonymous ? [null, headers.get("cf-connecting-ip")] : caller.id;
    const { success } = await readSetting(limiter, env).limit({
      key: JSON.stringify([who, mask.name]),
    });
    if (success) return undefined;
    const prompt = `Too many calls to ${mask.name}. Wait ${periodSeconds} s, then try again.`;
    throw new MaskError("limited", { retryAfterSeconds: periodSeconds }, prompt);
  };
  const alone = (): never => invalid("rateLimit", "list it in `guards`, and do not call it.");
  return Object.assign(alone, { withCall, needs: [limiter] });
}
