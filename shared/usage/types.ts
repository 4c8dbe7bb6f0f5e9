import type { NarrowSpec } from "../compose/narrow/spec.ts";

/** A name and the number of calls that had it. Lists of them start with the most frequent. */
export interface Count {
  name: string;
  count: number;
}

/** A share from 0 to 1, with its 95% Wilson interval. Of no calls, it is 0 within 0 to 1. */
export interface Rate {
  value: number;
  low: number;
  high: number;
}

/** An argument that failed. `rule` is a JSON Schema keyword, or "check" for any other rule. */
export interface Invalid {
  path: string;
  rule: string;
}

/** One step of a time series. Steps without calls are there too. */
export interface Point {
  at: string;
  calls: number;
  errors: number;
  cut: number;
  /** The mean time of a call. */
  ms: number;
  rawTokens: number;
  sentTokens: number;
}

export interface Figures {
  calls: number;
  /** A call that waits for a person is neither a call nor an error. */
  errors: number;
  errorRate: Rate;
  errorsByKind: Count[];
  /** Errors after which the conversation called the tool again, and those where that call worked. */
  recovery: { retried: number; recovered: number; rate: Rate };
  cut: number;
  cutRate: Rate;
  ms: { mean: number; p50: number; p95: number };
  /** Estimated totals, and what one call sends on average, with its 95% interval. */
  tokens: { raw: number; sent: number; sentPerCall: Rate };
  series: Point[];
}

/** One version of one tool, as one agent used it. The two sides of a split are two of these. */
export interface ToolUsage extends Figures {
  /** Empty outside a gateway. */
  agent: string;
  tool: string;
  version: string;
  /** It is served now. Such a version is listed even with no calls. */
  live: boolean;
  invalid: (Invalid & { count: number })[];
  unknownArguments: Count[];
  /** The fields and columns that calls asked for, and those asked for that it does not have. */
  fields: Count[];
  unknownFields: Count[];
}

export interface AgentUsage extends Figures {
  agent: string;
  unknownTools: Count[];
}

export type SuggestionKind =
  | "show_field"
  | "add_field"
  | "reword_argument"
  | "rename_argument"
  | "add_argument"
  | "add_tool"
  | "drop_tool"
  | "narrow_result";

export interface Suggestion {
  /** The same in every report that makes this suggestion. */
  id: string;
  kind: SuggestionKind;
  agent: string;
  tool: string;
  /** Absent for a tool that does not exist. */
  version?: string;
  /** The field or argument that it is about. */
  subject?: string;
  /** What to do, as one sentence. */
  title: string;
  /** It happened in `count` of `of` calls. `text` says so in a sentence. */
  evidence: { count: number; of: number; text: string };
  /** Where a spec can say it: `narrow(tool, spec)` is the new version. */
  spec?: NarrowSpec;
  /** In a gateway: the new version, whole, and the one that it is an edit of. */
  draft?: { from: string; definition: { kind: "narrow"; base: string; spec: NarrowSpec } };
}

/** The latest call that failed in one way, by its arguments. */
export interface Failure {
  id: string;
  at: string;
  agent: string;
  tool: string;
  version: string;
  invalid: Invalid[];
  unknownArguments: string[];
  /** These two are kept only with `auditArguments`. */
  arguments?: Record<string, unknown>;
  error?: string;
}

export interface UsageReport {
  format: 1;
  /** The start of the first hour that is counted, and the time of the report. */
  since: string;
  until: string;
  step: "hour" | "day";
  retentionDays: number;
  total: Figures;
  agents: AgentUsage[];
  tools: ToolUsage[];
  suggestions: Suggestion[];
  failures: Failure[];
}
