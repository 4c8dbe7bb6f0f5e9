// The code of a request that is dropped stops where it stands, so a claim may never be released.
const LAPSE_MS = 10_000;
const POLL_MS = 5;

export interface Claim {
  bytes: number;
}

/** The claims that the requests of one isolate have on its memory. */
export class Claims {
  readonly #lapsesAt = new Map<Claim, number>();

  /** Makes or renews a claim, which lapses unless it is renewed in time. */
  hold(claim: Claim, ms = LAPSE_MS): void {
    this.#lapsesAt.set(claim, Date.now() + ms);
  }

  release(claim: Claim): void {
    this.#lapsesAt.delete(claim);
  }

  /** The bytes of all claims together, and the largest claim: among equals, the oldest. */
  held(): { total: number; largest?: Claim } {
    const now = Date.now();
    const held: { total: number; largest?: Claim } = { total: 0 };
    for (const [claim, lapsesAt] of this.#lapsesAt) {
      if (lapsesAt < now) this.release(claim);
      else {
        held.total += claim.bytes;
        if (claim.bytes > (held.largest?.bytes ?? 0)) held.largest = claim;
      }
    }
    return held;
  }
}

/** A wait for room is polled, since requests cannot share a promise. */
export function nextPoll(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
