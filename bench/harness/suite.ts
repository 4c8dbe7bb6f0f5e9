/** The columns of the report, in order. */
export const METRICS = {
  rate: "calls/s",
  cpu: "CPU µs a call",
  p99: "p99 ms",
  cold: "cold CPU ms",
  memory: "peak MB",
  gzip: "gzip KB",
  wall: "wall ms",
} as const;

export type Metric = keyof typeof METRICS;
export type Sample = Partial<Record<Metric, number>>;

export interface Context {
  /** Takes whatever must be stopped when the scenario ends. */
  cleanup: AsyncDisposableStack;
  /** A folder that is removed when the scenario ends. */
  folder: string;
  /** The length of one round. */
  seconds: number;
  profile: boolean;
}

/** One row of a table. */
export interface Contender {
  name: string;
  /** Starts, verifies and warms it, and returns what measures one round. */
  start: (context: Context) => Promise<() => Promise<Sample>>;
}

/** One table. */
export interface Scenario {
  name: string;
  title: string;
  contenders: (context: Context) => Contender[] | Promise<Contender[]>;
  /** Each row's `metric` is also shown as a ratio to that of the rows in `against`. */
  metric: Metric;
  against: string[];
  /** Maps the number of rounds asked for to the number that this scenario needs. */
  rounds?: (asked: number) => number;
}

/** Gives a median of this run, or NaN when that row did not run. */
export type Figure = (scenario: string, contender: string, metric: Metric) => number;

export interface Target {
  claim: string;
  value: (figure: Figure) => number;
  bound: { atLeast: number } | { atMost: number };
}

export interface Suite {
  scenarios: Scenario[];
  targets?: Target[];
}
