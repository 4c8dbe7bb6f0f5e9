const FIRST_MS = 200;
const USUAL_MS = 15_000;
// With so few requests left, none is spent on a quick poll.
const RESERVE = 8;

/** Spaces polls so that the requests last as long as the time, with quick ones after each message. */
export class PollSchedule {
  #timeMs: number;
  #requests: number;
  #quickMs = FIRST_MS;

  /** Time is the sum of the waits, since a clock would read otherwise after a restart. */
  constructor({ timeMs, requests }: { timeMs: number; requests: number }) {
    this.#timeMs = timeMs;
    this.#requests = requests;
  }

  /** The wait before the next poll, or `undefined` once the time is up. */
  next(): number | undefined {
    if (this.#timeMs <= 0) return undefined;
    const usual = Math.min(this.#quickMs, USUAL_MS);
    const even = Math.ceil(this.#timeMs / Math.max(this.#requests, 1));
    const quick = usual < USUAL_MS && this.#requests > RESERVE;
    const ms = Math.min(quick ? usual : Math.max(usual, even), this.#timeMs);
    this.#timeMs -= ms;
    this.#requests -= 1;
    this.#quickMs *= 2;
    return ms;
  }

  /** An answer took one request to the model and one to the agent. */
  answered(): void {
    this.#requests -= 2;
    this.#quickMs = FIRST_MS;
  }
}
