export interface RetryPolicy {
  /** Further attempts after the first. */
  retries: number;
  /** The first backoff, which doubles with each attempt and varies by half either way. */
  backoffMs: number;
  signal: AbortSignal;
  /** How long to wait after this error, or `undefined` to give up. */
  waitMs(error: unknown, backoffMs: number): number | undefined;
}

/** Repeats `attempt` as the policy allows, and then throws its last error. */
export async function retry<Result>(
  attempt: () => Promise<Result>,
  policy: RetryPolicy,
): Promise<Result> {
  for (let tried = 0; ; tried++) {
    try {
      return await attempt();
    } catch (error) {
      if (tried >= policy.retries || policy.signal.aborted) throw error;
      const waitMs = policy.waitMs(error, policy.backoffMs * 2 ** tried * (0.5 + Math.random()));
      if (waitMs === undefined) throw error;
      await new Promise((resolve) => setTimeout(resolve, waitMs));
      if (policy.signal.aborted) throw error;
    }
  }
}
