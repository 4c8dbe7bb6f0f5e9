import type { Tool } from "../mask/tool.ts";
import type { Mask } from "../mask/types.ts";
import type { TaintPolicy } from "../policy/taint-rules.ts";

/** Each rule, with its usual level. */
export const RULES = {
  description: "warning",
  nesting: "warning",
  "open-object": "warning",
  "many-arguments": "warning",
  "many-tools": "warning",
  "limit-default": "warning",
  "whole-list": "warning",
  "date-window": "warning",
  vendor: "error",
  collision: "warning",
  "unserved-tool": "warning",
  resources: "warning",
  identity: "error",
  secret: "error",
  trifecta: "error",
  audience: "warning",
  policy: "error",
  review: "error",
  contract: "error",
  unrecorded: "warning",
  wrangler: "error",
  build: "error",
  database: "error",
  tokens: "error",
  "stale-setting": "warning",
} as const;

export type Rule = keyof typeof RULES;

export interface Finding {
  rule: Rule;
  level: "error" | "warning";
  worker?: string;
  agent?: string;
  tool?: string;
  /** A top-level argument, or a variable, binding or key in wrangler.toml. */
  argument?: string;
  message: string;
  fix: string;
  /** The reason, when a waiver covers it. */
  waived?: string;
}

/** The tools behind one URL. */
export interface CheckedToolset {
  readonly name: string;
  readonly tools: readonly Tool[];
  /** Without them, the rules on labels and versions have nothing to read. */
  readonly masks?: readonly Mask[];
  readonly instructions?: string;
  /** The masks are a gateway's bases, in the order of `tools`. No model sees them until a toolset does. */
  readonly gateway?: boolean;
  /** Absent where nothing is tracked. */
  readonly taint?: TaintPolicy;
}

export function found(
  rule: Rule,
  message: string,
  fix: string,
  more: Partial<Finding> = {},
): Finding {
  return { rule, level: RULES[rule], ...more, message, fix };
}
