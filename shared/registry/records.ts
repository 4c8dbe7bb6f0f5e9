import * as v from "valibot";
import type { Finding } from "../check/finding.ts";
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

export const Percent = v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(99));

const Entry = v.strictObject(
  {
    use: Ref,
    /** Gives this share of conversations another version of the same tool. */
    split: v.optional(
      v.strictObject(
        {
          use: Ref,
          percent: Percent,
          /** The entry's `use` when the split began, if that has changed. The sides follow from it. */
          seed: v.optional(Ref),
        },
        unknownOption,
      ),
    ),
  },
  unknownOption,
);

export type Entry = v.InferOutput<typeof Entry>;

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
  /** Rejections by toolmask 0.1.0 have neither. */
  rejected_at?: string;
  reason?: string;
}

/** A revision as an agent's history lists it. A history is newest first. */
export type Past = Omit<Revision, "definitions">;

/**
 * An "included" proposal went live inside one that was built on it. A "stale" one was overtaken, or
 * was built on one that is rejected, and must be made again.
 */
export type Status = "live" | "replaced" | "pending" | "included" | "stale" | "rejected";

export function liveNumber(history: Past[]): number {
  return history.find(({ live_at }) => live_at)?.number ?? 0;
}

export function statusesOf(history: Past[]): Map<number, Status> {
  const live = liveNumber(history);
  const underLive = new Set<number>();
  for (const { number, parent, live_at } of history)
    if (live_at || underLive.has(number)) underLive.add(parent);
  const statuses = new Map<number, Status>();
  const statusOf = ({ number, parent, live_at, rejected_by }: Past): Status => {
    if (live_at) return number === live ? "live" : "replaced";
    if (rejected_by) return "rejected";
    if (underLive.has(number)) return "included";
    const follows = parent === live || statuses.get(parent) === "pending";
    return follows && number > live ? "pending" : "stale";
  };
  for (const one of history.toReversed()) statuses.set(one.number, statusOf(one));
  return statuses;
}

export function pendingIn(history: Past[]): Past[] {
  const statuses = statusesOf(history);
  return history.filter(({ number }) => statuses.get(number) === "pending");
}

/** The revision that the next edit builds on: the newest that is pending, or else the live one. */
export function headOf(history: Past[]): number {
  return pendingIn(history)[0]?.number ?? liveNumber(history);
}

/** The pending revisions that a revision is built on, and that would go live with it. */
export function pendingUnder(history: Past[], { parent }: Pick<Past, "parent">): Past[] {
  const under: Past[] = [];
  for (const one of pendingIn(history))
    if (one.number === (under.at(-1)?.parent ?? parent)) under.push(one);
  return under;
}

/** A version's name in the registry, which the model never sees. */
export const idOf = (ref: string): string => ref.split("@")[0]!;

/** The versions that share the name of `ref`, newest first. */
export function familyOf<One extends { ref: string }>(versions: One[], ref: string): One[] {
  return versions
    .filter((one) => idOf(one.ref) === idOf(ref))
    .sort((a, b) => b.ref.localeCompare(a.ref, "en", { numeric: true }));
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

/** A place that two editors changed in different ways. */
export interface Conflict {
  path: string[];
  base: unknown;
  mine: unknown;
  theirs: unknown;
}

/** What is wrong at one place of a spec or a toolset. */
export interface FieldProblem {
  path: (string | number)[];
  message: string;
}

/** The `error` of an answer that is not 200. */
export interface Refusal {
  message: string;
  problems?: FieldProblem[];
  findings?: Finding[];
  conflicts?: Conflict[];
  merged?: Spec | Toolset;
  head?: string | number;
  /** The revision that keeps an overtaken edit. */
  number?: number;
  /** The gateway counts no usage. */
  usage?: "off";
}

/** A refusal of the registry's API, in words for the person who asked. */
export class Refused extends Error {
  readonly status: 400 | 403 | 404 | 409 | 422;
  readonly more: Omit<Refusal, "message">;

  constructor(status: Refused["status"], message: string, more: Refused["more"] = {}) {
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
