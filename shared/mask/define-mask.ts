import type * as v from "valibot";
import type { AtLeast, Nearest, Steps } from "../schema/path-types.ts";
import { schemaParts } from "../schema/schema-parts.ts";
import { valibotShape } from "../schema/shape.ts";
import { invalid } from "../util/errors.ts";
import { createMask } from "./create-mask.ts";
import { asContent } from "./result.ts";
import type { Content } from "./result.ts";
import type {
  Arguments,
  Effect,
  Guard,
  Label,
  Mask,
  MaskDefinition,
  None,
  Operation,
  Prompts,
  RunContext,
  Saved,
  SystemArgs,
  SystemValues,
  Use,
  Uses,
} from "./types.ts";

export type ObjectSchema = v.GenericSchema<Record<string, unknown>, unknown>;

/** The compiler prints `_Advice` when a schema does not fit. */
interface MustBeObject<_Advice extends string> extends ObjectSchema {}

// An alias of the bare interface would be printed by its own name, without the advice.
export type OutputSchema = [
  MustBeObject<"`output` must be an object. Put a list in a field: v.object({ items: v.array(...) })">,
][0];

type Callable<Input, Output> = None extends Input
  ? (input?: Input) => Promise<Output>
  : (input: Input) => Promise<Output>;

export type CallOf<Used extends Use> =
  Used extends Mask<infer Input, infer Output>
    ? Callable<Input, Output>
    : Used extends Operation<infer Input, infer Output>
      ? Callable<Input, Output>
      : never;

export type Calls<Used extends Uses> = { [Name in keyof Used]: CallOf<Used[Name]> };

type SavedValues = Readonly<Record<string, Saved>>;

type Savers<Saves extends SavedValues> = {
  [Name in keyof Saves]: (value: v.InferInput<Saves[Name]["saved"]["schema"]> | undefined) => void;
};

type Args<Input extends ObjectSchema, System extends SystemArgs> = Arguments<
  v.InferOutput<Input>,
  SystemValues<System>
>;

/** What `defaultFields()` makes. It brings its own code, so that other Workers do not carry that. */
export interface DefaultFields<Path extends string> {
  paths: readonly Path[];
  apply(definition: Omit<MaskDefinition, "run">): Omit<MaskDefinition, "run">;
}

type FieldPath<Output, Path extends string> = Path extends unknown ? Nearest<Output, Path> : never;

type Sent<Output, Shown extends string> = [Shown] extends [never]
  ? Output
  : AtLeast<Output, Steps<Shown>>;

export interface MaskOptions<
  Input extends ObjectSchema,
  Output extends OutputSchema,
  System extends SystemArgs,
  Used extends Uses,
  Saves extends SavedValues,
  Shown extends string = never,
> {
  name: string;
  version: string;
  title?: string;
  description: string;
  input: Input;
  /** Valid calls, shown to the model. */
  examples?: readonly NoInfer<v.InferInput<Input>>[];
  system?: System;
  /** The model receives only the fields listed here. */
  output: Output;
  /** `defaultFields(...)`: the part of `output` that is sent unasked. The model can ask for the rest. */
  show?: DefaultFields<Shown> & NoInfer<DefaultFields<FieldPath<v.InferOutput<Output>, Shown>>>;
  uses?: Used;
  /** "read" makes it an error to use anything that writes. */
  effect?: Effect;
  guards?: readonly Guard<NoInfer<Args<Input, System>>>[];
  /** A caller needs all of these, and those of the masks in `uses`. */
  scopes?: readonly string[];
  /** The values that `run` may save to the conversation. */
  saves?: Saves;
  /** Requires a person's approval. They are shown this question and the exact arguments. */
  confirm?: string | ((args: NoInfer<Args<Input, System>>) => string);
  /** Labels of `uses` that do not apply here, each with the reason. */
  drop?: Partial<Record<Label, string>>;
  errors?: { [Name in keyof NoInfer<Used>]?: Prompts<NoInfer<Args<Input, System>>> };
  /** Sends text or media in place of JSON. */
  render?: (output: NoInfer<Sent<v.InferOutput<Output>, Shown>>) => string | readonly Content[];
  /** Sends `structuredContent` beside what `render` makes. */
  structured?: boolean;
  /** Runs it durably, as a task. So does any mask that uses it. */
  long?: boolean;
  /** The most characters that a result may have. */
  budget?: number;
  /** How to get the rest of a result that was cut. */
  more?: string;
}

type Run<
  Input extends ObjectSchema,
  Output extends OutputSchema,
  System extends SystemArgs,
  Used extends Uses,
  Saves extends SavedValues,
> = (
  run: (
    context: RunContext<Args<Input, System>, Calls<Used>, Savers<Saves>>,
  ) => v.InferInput<Output> | Promise<v.InferInput<Output>>,
) => Mask<v.InferInput<Input>, v.InferOutput<Output>, SystemValues<System>> & {
  readonly uses: Used;
};

/** The compiler prints `_Advice` wherever this is given in place of a mask. */
export interface Unfinished<_Advice extends string, Finish> {
  run: Finish;
}

/** `paging()` marks its two arguments. */
function pagedBy(input: ObjectSchema): MaskDefinition["paged"] {
  const entries = Object.entries((input as { entries?: object }).entries ?? {});
  const named = (role: string): string | undefined =>
    entries.find(([, schema]) => (schema as { paging?: string }).paging === role)?.[0];
  return named("limit") && named("cursor") ? { limit: named("limit") } : undefined;
}

export function defineMask<
  Input extends ObjectSchema,
  Output extends OutputSchema,
  System extends SystemArgs = None,
  Used extends Uses = None,
  Saves extends SavedValues = None,
  Shown extends string = never,
>(
  options: MaskOptions<Input, Output, System, Used, Saves, Shown>,
): Unfinished<
  "This is no mask yet. End defineMask() in .run().",
  Run<Input, Output, System, Used, Saves>
> {
  const definition = definitionOf(options);
  return {
    run: (run) =>
      createMask({
        ...definition,
        run: (context) => run(context as never),
      }) as never,
  };
}

/** All of a mask but its `run`. */
export function definitionOf<
  Input extends ObjectSchema,
  Output extends OutputSchema,
  System extends SystemArgs,
  Used extends Uses,
  Saves extends SavedValues,
  Shown extends string = never,
>(options: MaskOptions<Input, Output, System, Used, Saves, Shown>): Omit<MaskDefinition, "run"> {
  const { confirm, render, show, structured = !render, system = {}, uses = {}, ...rest } = options;
  const owner = `Mask ${options.name}`;
  if (!options.description) invalid(owner, "`description` must say what the tool does.");
  const input = valibotShape(options.input, "input", owner);
  const output = valibotShape(options.output, "output", owner);
  if (output.json.properties?.note)
    invalid(owner, "`output.note` is reserved. Call note() in run.");
  const clash = Object.keys(system).find((name) => input.json.properties?.[name]);
  if (clash)
    invalid(owner, `"${clash}" is in both \`input\` and \`system\`. Remove it from \`input\`.`);

  // A guard sees what a transform has made, which the JSON Schema does not describe.
  if (
    options.guards &&
    !schemaParts(options.input).some((part) => part.kind === "transformation")
  ) {
    for (const guard of options.guards) {
      const problem = guard.misfit?.(input.json);
      if (problem) invalid(owner, problem);
    }
  }

  const definition = {
    ...rest,
    system,
    uses,
    input,
    output,
    structured,
    paged: pagedBy(options.input),
    confirm:
      confirm === undefined
        ? undefined
        : (args: never) => (typeof confirm === "function" ? confirm(args) : confirm),
    present: (value: Record<string, unknown>) => ({
      data: structured ? value : undefined,
      content: render && asContent(render(value as never)),
    }),
  } as unknown as Omit<MaskDefinition, "run">;
  if (show && !show.apply) invalid(owner, '`show` must be defaultFields("a", "b").');
  return show ? show.apply(definition) : definition;
}
