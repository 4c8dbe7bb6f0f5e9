/** An upstream session, as the conversation keeps it. */
export interface StoredSession {
  /** Tells it from the session that replaces it. */
  id: string;
  data: unknown;
  /** The request that ends it. */
  close?: { url: string; headers: Record<string, string>; binding?: string };
}

/** Either the session, or the duty to open one and `publish` it. */
export type Acquired =
  | { session: StoredSession }
  | { session?: undefined; lease: string; lost: boolean };

export interface SessionStore {
  /** `expired` names a session that the upstream no longer knows. */
  acquire(
    key: string,
    times: { keepMs: number; leaseMs: number },
    expired?: string,
  ): Promise<Acquired>;
  /** Without a session, it gives the lease up. False when the lease has run out. */
  publish(key: string, lease: string, session?: StoredSession): Promise<boolean>;
}
