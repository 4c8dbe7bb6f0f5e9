import * as v from "valibot";
import { LIMITS } from "../compose/collection/scan.ts";
import { CollectionSpec } from "../compose/collection/spec.ts";
import { CombineSpec } from "../compose/combine/spec.ts";
import { NarrowSpec, unknownOption } from "../compose/narrow/spec.ts";
import type { Tool } from "../mask/tool.ts";
import type { Effect, Label } from "../mask/types.ts";

export const MAX_TOOLS = 200;
export const MAX_SPLITS = 4;
// As text and parsed, a larger one may not fit a Worker's memory.
export const MAX_IMPORT = 16 * 1024 * 1024;
/** Of an export. */
export const FORMAT = 1;

export const SCOPES = {
  read: "registry:read",
  edit: "registry:edit",
  approve: "registry:approve",
  try: "registry:try",
} as const;

export const Ref = v.pipe(
  v.string(),
  v.maxLength(128),
  v.regex(/^[a-z][a-z0-9_]*@\d+\.\d+\.\d+([-+][\w.+-]+)?$/, "must look like order_status@1.0.0"),
);
export const AgentName = v.pipe(
  v.string(),
  v.regex(/^[a-z][a-z0-9_-]{0,63}$/, "must be lower-case letters, digits, - and _"),
);
const Names = v.optional(v.pipe(v.array(v.pipe(v.string(), v.nonEmpty())), v.maxLength(1000)), []);

const MAX_ANSWER_ROWS = 1000;

/** An editor may lower what one call reads, and only code may raise it. */
const StoredCollection = v.pipe(
  CollectionSpec,
  v.rawCheck(({ dataset, addIssue }) => {
    if (!dataset.typed) return;
    const { limits = {}, limit } = dataset.value;
    for (const [name, most] of Object.entries(LIMITS))
      if (limits[name as keyof typeof LIMITS]! > most)
        addIssue({ message: `a stored collection's \`limits.${name}\` can be at most ${most}` });
    if ((limit?.max ?? 0) > MAX_ANSWER_ROWS)
      addIssue({
        message: `a stored collection's \`limit.max\` can be at most ${MAX_ANSWER_ROWS}`,
      });
  }),
);

/** What an editor may publish. The steps of a `combine` name their masks by ref. */
export const Spec = v.variant("kind", [
  v.strictObject({ kind: v.literal("narrow"), base: Ref, spec: NarrowSpec }, unknownOption),
  v.strictObject({ kind: v.literal("combine"), spec: CombineSpec }, unknownOption),
  v.strictObject(
    { kind: v.literal("collection"), base: Ref, spec: StoredCollection },
    unknownOption,
  ),
]);

export type Spec = v.InferOutput<typeof Spec>;
export type Definition = Spec | { kind: "deployed" };
export type Definitions = Record<string, Definition>;

const Entry = v.strictObject(
  {
    use: Ref,
    /** Gives this share of conversations another version of the same tool. */
    split: v.optional(
      v.strictObject(
        { use: Ref, percent: v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(99)) },
        unknownOption,
      ),
    ),
  },
  unknownOption,
);

export const Toolset = v.strictObject(
  {
    /** The callers that may use it, by name, and the scopes that admit any caller who holds one. */
    callers: Names,
    scopes: Names,
    instructions: v.optional(v.pipe(v.string(), v.maxLength(20_000))),
    tools: v.pipe(
      v.array(Entry),
      v.maxLength(MAX_TOOLS),
      v.check(
        (entries) => entries.filter(({ split }) => split).length <= MAX_SPLITS,
        `may split ${MAX_SPLITS} tools at most`,
      ),
    ),
  },
  unknownOption,
);

export type Toolset = v.InferOutput<typeof Toolset>;

/** What a version shows the model, and what it can reach. */
export interface Contract {
  tool: Tool;
  /** The fields that a spec may pick, also of a mask that renders text. */
  output?: object;
  /** The argument by which the model asks for more fields. */
  fieldsArgument?: string;
  effect: Effect;
  labels: readonly Label[];
  scopes: readonly string[];
  system: string[];
  confirms: boolean;
}

export interface Version {
  ref: string;
  definition: Definition;
  contract: Contract;
  pack: unknown;
  author: string;
  created_at: string;
}

export interface Revision {
  agent: string;
  number: number;
  parent: number;
  toolset: Toolset;
  definitions: Definitions;
  digest: string;
  author: string;
  note: string;
  created_at: string;
  approver: string | null;
  live_at: string | null;
  rejected_by: string | null;
}

/** A "stale" proposal was overtaken by another change, and must be made again on top of that. */
export type Status = "live" | "replaced" | "pending" | "stale" | "rejected";

export function statusOf(
  revision: Pick<Revision, "number" | "parent" | "live_at" | "rejected_by">,
  live: number,
): Status {
  if (revision.live_at) return revision.number === live ? "live" : "replaced";
  if (revision.rejected_by) return "rejected";
  return revision.parent === live ? "pending" : "stale";
}

export function refsOf({ tools }: Toolset): string[] {
  return tools.flatMap(({ use, split }) => (split ? [use, split.use] : use));
}

export function basesOf(definition: Definition): string[] {
  if (definition.kind === "deployed") return [];
  return definition.kind === "combine"
    ? definition.spec.steps.map(({ mask }) => mask)
    : [definition.base];
}

/** A refusal of the registry's API, in words for the person who asked. */
export class Refused extends Error {
  readonly status: 400 | 403 | 404 | 409 | 422;
  readonly more: object;

  constructor(status: Refused["status"], message: string, more: object = {}) {
    super(message);
    this.status = status;
    this.more = more;
  }
}

/** Of each agent's revisions, the last that went live. An import uses no other. */
export function lastLive<One extends { agent: string; number: number; live_at?: string | null }>(
  revisions: readonly One[],
): One[] {
  const wereLive = revisions.filter(({ live_at }) => live_at).sort((a, b) => a.number - b.number);
  return [...new Map(wereLive.map((one) => [one.agent, one])).values()];
}
