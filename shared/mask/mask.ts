import { invalid } from "./errors.ts";
import type { ErrorFacts, ErrorKind } from "./errors.ts";
import { hasPath, splitPath } from "./field-path.ts";
import type { Effect, Operation, SystemArg, SystemArgs, Traits } from "./operation.ts";
import type { Presentation } from "./result.ts";
import { uniqueNeeds } from "./setting.ts";
import { problemText } from "./shape.ts";
import type { Shape } from "./shape.ts";

export type Use = Operation | Mask;
export type Uses = Readonly<Record<string, Use>>;

export interface Arguments<Input = unknown, System = Record<string, unknown>> {
  input: Input;
  system: System;
}

/** Answers with a prompt to refuse the call, and with `undefined` to let it through. */
export interface Guard<Args = Arguments> {
  (args: Args): string | undefined | Promise<string | undefined>;
  /** Set by built-in guards, so that a misspelt name fails at construction. */
  readonly reads?: { argument: string; system: readonly string[] };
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

export interface RunContext<Args = Arguments, Calls = AnyCalls> {
  call: Calls;
  /** Adds a prompt to a successful result. */
  note: (prompt: string) => void;
  input: Args extends Arguments<infer Input, unknown> ? Input : never;
  system: Args extends Arguments<unknown, infer System> ? System : never;
}

export type AnyCalls = Record<string, (input?: unknown) => Promise<unknown>>;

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
  /** Further fields of the listed tool. */
  readonly listing?: { icons?: unknown; _meta?: unknown };
  readonly system: SystemArgs;
  readonly uses: Uses;
  readonly effect?: Effect;
  readonly guards?: readonly Guard[];
  readonly errors?: Readonly<Record<string, Prompts | undefined>>;
  readonly budget?: number;
  readonly more?: string;
  run(context: RunContext): unknown;
  present(output: unknown): Presentation;
}

export interface Mask<Input = unknown, Output = unknown, System = unknown>
  extends Omit<MaskDefinition, "effect">, Traits {
  readonly kind: "mask";
  /** Every operation under this mask, at any depth. */
  readonly operations: readonly Operation[];
  /** Every system argument under this mask, at any depth, with the names it goes by. */
  readonly systemArgs: readonly (readonly [name: string, arg: SystemArg])[];
  /** For inference only. */
  readonly "~types"?: { input: Input; output: Output; system: System };
}

const NAME = /^[a-z][a-z0-9_]{0,47}$/;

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
    stateful: uses.some((use) => use.stateful),
    idempotent: uses.every((use) => use.idempotent),
    destructive: uses.some((use) => use.destructive),
    labels: [...new Set(uses.flatMap((use) => use.labels))],
    needs: uniqueNeeds(
      [...uses, ...systemArgs.map(([, arg]) => arg)].flatMap((part) => part.needs),
    ),
  };
}

function checkDefinition(definition: MaskDefinition): void {
  const { name, input, output, uses } = definition;
  const refuse = (problem: string): never => invalid(`Mask ${name}`, problem);
  if (!NAME.test(name)) {
    refuse(
      "`name` must be lower-case letters, digits and _, start with a letter, and have at most 48 characters.",
    );
  }
  if (!/^\d+\.\d+\.\d+([-+][\w.+-]+)?$/.test(definition.version))
    refuse("`version` must look like 1.0.0.");
  if (input.json.type !== "object") refuse("`input` must be an object schema.");
  if (output.json && output.json.type !== "object") {
    refuse("`output` must be an object schema. Put a list under a name, as in { items }.");
  }
  if (definition.budget !== undefined && !(definition.budget >= 500)) {
    refuse("`budget` must be at least 500 characters.");
  }
  for (const [key, use] of Object.entries(uses)) {
    if (use?.kind !== "mask" && use?.kind !== "operation") {
      refuse(`\`uses.${key}\` is no operation or mask. Does its defineMask() end in .run()?`);
    }
  }
  for (const key of Object.keys(definition.errors ?? {})) {
    if (!(key in uses)) refuse(`\`errors.${key}\` names nothing in \`uses\`.`);
  }
  for (const { reads } of definition.guards ?? []) {
    const missing = reads?.system.find((key) => !(key in definition.system));
    if (missing) refuse(`a guard reads the system argument "${missing}", which the mask lacks.`);
    if (reads?.argument && !hasPath(input.json, splitPath(reads.argument))) {
      refuse(`a guard is on "${reads.argument}", which is no argument.`);
    }
  }
  definition.examples?.forEach((example, index) => {
    const unknown = Object.keys(example as object).find((key) => !input.json.properties?.[key]);
    const problem = unknown
      ? `unknown argument ${unknown}`
      : input.check(example).problems?.map(problemText).join("; ");
    if (problem) refuse(`\`examples[${index}]\` does not match \`input\`: ${problem}`);
  });
}
