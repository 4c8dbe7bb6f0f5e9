// The types of a narrowed mask. They follow input-schema.ts and output.ts, and are open wherever
// the spec or the base is not known at compile time.
import type { ToolResult } from "../../mask/result.ts";
import type { Mask, None } from "../../mask/types.ts";
import type { Below, Flat, NameOf, Names, Steps } from "../../schema/path-types.ts";
import type { Reshaped } from "./reshaped-types.ts";
import type {
  DataOf,
  Edited,
  Fields,
  InputOf,
  IsResult,
  Listed,
  Option,
  OutputOf,
  PickSteps,
  ResultWith,
} from "./spec-types.ts";

export type Narrowed<Base, Spec> = Mask<
  NarrowedInput<InputOf<Base>, Spec>,
  NarrowedOutput<OutputOf<Base>, Spec>
>;

type Has<Spec, Name> = [Option<Spec, Name>] extends [never] ? false : true;

type NarrowedInput<Input, Spec> = Spec extends unknown
  ? string extends Edited<Spec>
    ? Fields
    : EditedObject<Input, Edits<Option<Spec, "arguments">, Edited<Spec>>, Shown<Spec>>
  : never;

/** The top-level arguments that `only` leaves. */
type Shown<Spec> =
  Has<Spec, "only"> extends true ? Steps<Listed<Spec, "only"> | Edited<Spec>>[0] : string;

/** Each edit is the names in its path, and then its spec. */
type Edits<Specs, Path extends string> = Path extends unknown
  ? [...Steps<Path>, Option<Specs, Path>]
  : never;

type Own<Edit, Key> = Extract<Below<Edit, NameOf<Key>>, [unknown]>[0];
type Inner<Edit, Key> = Exclude<Below<Edit, NameOf<Key>>, [unknown]>;

/** Whether an argument inside has one of these options. It does not reach out of a list. */
type Holds<Value, Edit, Name> = [NonNullable<Value>] extends [readonly unknown[]]
  ? false
  : Has<Edit extends [...unknown[], infer Spec] ? Spec : never, Name>;

type IsRequired<Value, Key extends keyof Value, Edit> =
  Has<Own<Edit, Key>, "default"> extends true
    ? false
    : true extends Has<Own<Edit, Key>, "required"> | Holds<Value[Key], Inner<Edit, Key>, "required">
      ? true
      : Holds<Value[Key], Inner<Edit, Key>, "fixed" | "system"> extends true
        ? HasRequired<EditedValue<NonNullable<Value[Key]>, Inner<Edit, Key>>>
        : HasRequired<Pick<Value, Key>>;

type HasRequired<Value> = None extends Value ? false : true;

/** The name that the model sees, if it sees the argument at all. */
type ShownAs<Key, Spec, Kept> =
  Has<Spec, "hide" | "fixed" | "system"> extends true
    ? never
    : Has<Spec, "name"> extends true
      ? Option<Spec, "name"> & string
      : NameOf<Key> extends Kept
        ? Key
        : never;

type EditedObject<Value, Edit, Kept = string> = Value extends unknown
  ? string extends Names<Value> | Option<Own<Edit, string>, "name">
    ? Fields
    : Flat<
        {
          [
            Key in keyof Value as IsRequired<Value, Key, Edit> extends true
              ? ShownAs<Key, Own<Edit, Key>, Kept>
              : never
          ]-?: EditedMember<Exclude<Value[Key], undefined>, Edit, Key>;
        } & {
          [
            Key in keyof Value as IsRequired<Value, Key, Edit> extends true
              ? never
              : ShownAs<Key, Own<Edit, Key>, Kept>
          ]?: EditedMember<Value[Key], Edit, Key>;
        }
      >
  : never;

type EditedMember<Value, Edit, Key> =
  Has<Own<Edit, Key>, "enum"> extends true
    ? Shrunk<Value, Option<Own<Edit, Key>, "enum">[number & keyof Option<Own<Edit, Key>, "enum">]>
    : EditedValue<Value, Inner<Edit, Key>>;

/** An enum on a list applies to its items. */
type Shrunk<Value, Allowed> = Value extends null | undefined
  ? Value
  : Value extends readonly (infer Item)[]
    ? readonly (Item & Allowed)[]
    : Value & Allowed;

type EditedValue<Value, Edit> = [Edit] extends [never]
  ? Value
  : unknown extends Value
    ? Value
    : Value extends readonly (infer Item)[]
      ? readonly EditedValue<Item, Edit>[]
      : Value extends object
        ? EditedObject<Value, Edit>
        : Extract<Value, null | undefined>;

type NarrowedOutput<Output, Spec> = Spec extends unknown
  ? IsResult<Output> extends false
    ? Reshaped<PickedBy<Output, Spec>, Spec>
    : IsStructured<Spec> extends true
      ? ResultWith<
          string extends Names<DataOf<Output, Spec>>
            ? Fields
            : Reshaped<PickedBy<DataOf<Output, Spec>, Spec>, Spec>
        >
      : ToolResult
  : never;

type IsStructured<Spec> =
  Has<Spec, "structured" | "sections"> extends true
    ? false
    : [Has<Spec, "content">, Has<Spec, "pick" | "rename" | "constants" | "show">] extends [
          true,
          false,
        ]
      ? false
      : true;

type PickedBy<Data, Spec> =
  Has<Spec, "pick"> extends false
    ? Data
    : string extends Listed<Spec, "pick">
      ? Partial<Data>
      : Picked<Data, PickSteps<Listed<Spec, "pick">>>;

type Picked<Value, Paths> = [] extends Paths
  ? Value
  : unknown extends Value
    ? Value
    : Value extends readonly (infer Item)[]
      ? Exclude<Picked<Item, Paths>, undefined>[]
      : Value extends object
        ? string extends keyof Value
          ? Partial<Value>
          : Flat<{
              [
                Key in keyof Value as [Below<Paths, NameOf<Key>>] extends [never] ? never : Key
              ]: Picked<Value[Key], Below<Paths, NameOf<Key>>>;
            }>
        : Value extends null
          ? null
          : undefined;
