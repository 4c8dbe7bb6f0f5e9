import type { Call } from "./call.ts";
import { checkDefinition } from "./check-definition.ts";
import { invalid } from "./errors.ts";
import type { ErrorFacts, ErrorKind } from "./errors.ts";
import type { Effect, Label, Operation, SystemArg, SystemArgs, Traits } from "./operation.ts";
import type { Presentation } from "./result.ts";
import type { Saved } from "./saved.ts";
import { uniqueNeeds } from "./setting.ts";
import type { Need } from "./setting.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import type { Shape } from "../schema/shape.ts";

export type Use = Operation | Mask;
export type Uses = Readonly<Record<string, Use>>;

export interface Arguments<Input = unknown, System = Record<string, unknown>> {
  input: Input;
  system: System;
}

/** Answers with a prompt to refuse the call, and with `undefined` to let it through. */
export interface Guard<Args = Arguments> {
  (
    args: Args,
    context: { call: Call; mask: Mask },
  ): string | undefined | Promise<string | undefined>;
  readonly needs?: readonly Need[];
  /** Set by built-in guards, so that a misspelt name fails at construction. */
  readonly reads?: { argument: string; system: readonly string[] };
  /** Set by built-in guards: why no value of this input could pass. */
  readonly misfit?: (input: JsonSchema) => string | undefined;
}

export type Prompt<Args = Arguments> =
  | string
  | ((args: Args & Omit<ErrorFacts, "detail" | "uncertain">) => string);

/** Prompts for the failures of one use, by upstream code, status, status class or kind. */
export type Prompts<Args = Arguments> = {
  [
    Key in ErrorKind | "4xx" | "5xx" | "default" | "note" | number | `code:${string}`
  ]?: Prompt<Args>;
};

export interface RunContext<
  Args = Arguments,
  Calls = AnyCalls,
  Saves = Record<string, (value: unknown) => void>,
> {
  call: Calls;
  /** Saves a value to the conversation if the mask succeeds. `undefined` forgets it. */
  save: Saves;
  /** Adds a prompt to a successful result. */
  note: (prompt: string) => void;
  input: Args extends Arguments<infer Input, unknown> ? Input : never;
  system: Args extends Arguments<unknown, infer System> ? System : never;
}

/** Takes a use's notes, which then do not go up, and the number of writes made while it ran. */
export interface Aside {
  notes: string[];
  writes: number;
}

export type AnyCalls = Record<string, (input?: unknown, aside?: Aside) => Promise<unknown>>;

/** What `defineMask` and `narrow` have in common. */
export interface MaskDefinition {
  readonly name: string;
  readonly version: string;
  readonly title?: string;
  readonly description: string;
  readonly input: Shape;
  readonly examples?: readonly unknown[];
  /** Checks and trims what `run` returns. Its schema describes the presentation's `data`. */
  readonly output: Pick<Shape, "check"> & Partial<Shape>;
  /** Whether results have `structuredContent`, and the tool an `outputSchema`. */
  readonly structured: boolean;
  /** Its output is an MCP tool result, not data. */
  readonly relays?: boolean;
  /** It returns pages. `limit` is the argument for their size, unless it narrows a mask that has it. */
  readonly paged?: { readonly limit?: string };
  /** Further fields of the listed tool. */
  readonly listing?: { icons?: unknown; _meta?: unknown };
  readonly system: SystemArgs;
  readonly uses: Uses;
  readonly effect?: Effect;
  readonly scopes?: readonly string[];
  readonly saves?: Readonly<Record<string, Saved>>;
  /** Labels that do not apply under this mask, each with the reason. */
  readonly drop?: Readonly<Partial<Record<Label, string>>>;
  readonly guards?: readonly Guard[];
  /** The question to put to a person, above the arguments. */
  readonly confirm?: (args: Arguments, call: Call) => string;
  readonly errors?: Readonly<Record<string, Prompts | undefined>>;
  readonly long?: boolean;
  readonly budget?: number;
  readonly more?: string;
  run(context: RunContext): unknown;
  present(output: unknown): Presentation;
}

export interface Mask<Input = unknown, Output = unknown, System = unknown>
  extends Omit<MaskDefinition, "effect">, Traits {
  readonly kind: "mask";
  /** Its own and those of every mask under it. */
  readonly scopes: readonly string[];
  /** Every operation under this mask, at any depth. */
  readonly operations: readonly Operation[];
  /** Every system argument under this mask, at any depth, with the names it goes by. */
  readonly systemArgs: readonly (readonly [name: string, arg: SystemArg])[];
  /** For inference only. */
  readonly "~types"?: { input: Input; output: Output; system: System };
}

/** Checks a definition and derives what follows from `uses`. */
export function createMask(definition: MaskDefinition): Mask {
  checkDefinition(definition);
  const uses = Object.values(definition.uses);
  const operations = [
    ...new Set(uses.flatMap((use) => (use.kind === "mask" ? use.operations : use))),
  ];
  const writer = operations.find((operation) => operation.effect === "write");
  if (writer && definition.effect === "read") {
    invalid(
      `Mask ${definition.name}`,
      `\`effect\` is "read", but it uses ${writer.name}, which writes.`,
    );
  }
  const systemArgs = [
    ...Object.entries(definition.system),
    ...uses.flatMap((use) => (use.kind === "mask" ? use.systemArgs : Object.entries(use.system))),
  ];
  return {
    ...definition,
    kind: "mask",
    operations,
    systemArgs,
    effect: writer ? "write" : "read",
    scopes: [
      ...new Set([
        ...(definition.scopes ?? []),
        ...uses.flatMap((use) => (use.kind === "mask" ? use.scopes : [])),
      ]),
    ],
    long: definition.long || uses.some((use) => use.kind === "mask" && use.long),
    stateful:
      Boolean(definition.confirm ?? definition.saves) ||
      uses.some((use) => use.stateful) ||
      systemArgs.some(([, arg]) => arg.saved),
    idempotent: uses.every((use) => use.idempotent),
    destructive: uses.some((use) => use.destructive),
    labels: [...new Set(uses.flatMap((use) => use.labels))].filter(
      (label) => !definition.drop?.[label],
    ),
    needs: uniqueNeeds(
      [...uses, ...systemArgs.map(([, arg]) => arg), ...(definition.guards ?? [])].flatMap(
        (part) => part.needs ?? [],
      ),
    ),
  };
}
