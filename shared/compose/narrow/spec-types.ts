import type { ToolResult } from "../../mask/result.ts";
import type { Mask } from "../../mask/types.ts";
import type { Escaped, Names, Nearest, Steps } from "../../schema/path-types.ts";
import type { PinnedTool } from "../../upstreams/mcp/pinned-tool.ts";
import type { ArgumentSpec, NarrowSpec } from "./spec.ts";

export type Fields = Record<string, unknown>;

export type InputOf<Base> =
  Base extends Mask<infer Input>
    ? Known<Input>
    : Base extends PinnedTool<infer Input>
      ? Known<Input>
      : never;

type Known<Value> = [Value] extends [never] ? Fields : unknown extends Value ? Fields : Value;

/** A tool's result whose `structuredContent` is `Data`, where that is known. */
export type ResultWith<Data> =
  string extends Names<Data> ? ToolResult : ToolResult & { structuredContent: Data };

export type OutputOf<Base> =
  Base extends Mask<unknown, infer Output>
    ? Output
    : Base extends PinnedTool<never, infer Data>
      ? ResultWith<Data>
      : never;

export type IsResult<Output> = string extends keyof Output
  ? false
  : keyof ToolResult extends keyof Output
    ? true
    : false;

/** What `pick` reads. In a result's text, that may be anything. */
export type DataOf<Output, Spec> =
  IsResult<Output> extends false
    ? Output
    : [Option<Spec, "from">] extends [never]
      ? Output extends ToolResult & { structuredContent: Fields & (infer Data) }
        ? Data
        : Fields
      : Fields;

/** The value of an option, or `never` if it is not set. */
export type Option<Spec, Name> = Spec extends unknown
  ? Exclude<Spec[Name & keyof Spec], undefined>
  : never;

/** The paths that an option lists. */
export type Listed<Spec, Name> = Item<Option<Spec, Name>> & string;

type Item<List> = List extends readonly (infer One)[] ? One : never;

/** The keys of `arguments`. */
export type Edited<Spec> = KeyOf<Option<Spec, "arguments">>;

export type KeyOf<Value> = Value extends unknown ? keyof Value & string : never;

export type PickSteps<Path extends string> = Steps<Path extends `${infer Plain}?` ? Plain : Path>;

/** A spec may be written `as const`. */
export type Frozen<Value> = Value extends object
  ? { readonly [Key in keyof Value]: Frozen<Value[Key]> }
  : Value;

/** Names that are not known are left out, as they would let every misspelt one pass. */
type Offered<Value> = string extends Names<Value> ? never : Escaped<Names<Value>>;

type ArgumentPath<Input, Path extends string> = Path extends unknown ? Nearest<Input, Path> : never;

type FieldPath<Data, Path extends string> = Path extends unknown
  ? Nearest<Data, Path, PickSteps<Path>>
  : never;

export type ArgumentsFor<Input, Paths extends string, Each> = string extends Paths
  ? Readonly<Record<string, Each>>
  : {
      readonly [Path in Paths | Offered<Input>]?: Path extends ArgumentPath<Input, Path>
        ? Each
        : `There is no argument '${Path}'.`;
    };

type RenamesFor<Data, Paths extends string> = string extends Paths
  ? Readonly<Record<string, string>>
  : {
      readonly [Path in Paths | Offered<Data>]?: Path extends FieldPath<Data, Path>
        ? string
        : { [Problem in `There is no field '${Path}'.`]: never };
    };

/** What `Spec` must be, over a base with this input and output. */
export interface SpecFor<Input, Output, Spec> extends Frozen<
  Omit<NarrowSpec, "arguments" | "only" | "pick" | "rename" | "show">
> {
  /** By the base's name; a nested argument by its dotted path. */
  readonly arguments?: ArgumentsFor<Input, Edited<Spec>, Frozen<ArgumentSpec>>;
  /** Hides every top-level argument that is neither here nor in `arguments`. */
  readonly only?: readonly (ArgumentPath<Input, Listed<Spec, "only">> | Offered<Input>)[];
  /** The output fields to keep, as dotted paths. A `?` at the end marks one that may be absent. */
  readonly pick?: readonly (
    | FieldPath<DataOf<Output, Spec>, Listed<Spec, "pick">>
    | Offered<DataOf<Output, Spec>>
  )[];
  /** From a field's path to its new one: another name, in its own object or in one around that. */
  readonly rename?: RenamesFor<DataOf<Output, Spec>, KeyOf<Option<Spec, "rename">>>;
  /** The fields that are sent unasked, by their new paths. The model can ask for the others. */
  readonly show?: readonly ([Option<Spec, "rename" | "constants">] extends [never]
    ? FieldPath<DataOf<Output, Spec>, Listed<Spec, "show">> | Offered<DataOf<Output, Spec>>
    : string)[];
}

/**
 * The compiler infers `Spec` from the first branch, and checks the argument against the second. A
 * constraint would not do: it lets misspelt options through.
 */
export type Checked<Spec, Expected> = [Spec] extends [never] ? Spec : NoInfer<Expected>;

/** `JSON.parse` gives `any`, which may be every spec. */
export type OrAny<Spec, Every> = 0 extends 1 & Spec ? Every : Spec;
