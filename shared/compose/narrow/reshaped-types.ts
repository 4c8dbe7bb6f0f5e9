// The type of what reshape.ts makes.
import type { Flat, NameOf, Names, Steps } from "../../schema/path-types.ts";
import type { Fields, KeyOf, Option } from "./spec-types.ts";

export type Reshaped<Data, Spec> = [Option<Spec, "rename" | "constants">] extends [never]
  ? Data
  : string extends KeyOf<Option<Spec, "rename" | "constants">> | Target<Spec>
    ? Fields
    : Laid<Data, [], Moves<Option<Spec, "rename">>, Constants<Option<Spec, "constants">>>;

type Target<Spec> = Option<Option<Spec, "rename">, KeyOf<Option<Spec, "rename">>>;

/** A new field: the path of its object, its name there, and its old path or its value. */
type Placed<Path, What> =
  Steps<Path & string> extends [...infer Parent, infer Name]
    ? { parent: Parent; name: Name; what: What }
    : never;

type Moves<Renames, Path = KeyOf<Renames>> = Path extends keyof Renames & string
  ? Placed<Renames[Path], Steps<Path>>
  : never;

type Constants<Values, Path = KeyOf<Values>> = Path extends keyof Values
  ? Placed<Path, Values[Path]>
  : never;

type Read<Value, Path> = Path extends [infer Name, ...infer Rest]
  ? unknown extends Value
    ? Value
    : Value extends readonly (infer Item)[]
      ? Exclude<Read<Item, Path>, undefined>[]
      : Value extends object
        ? Name extends keyof Value
          ? Read<Value[Name], Rest>
          : undefined
        : undefined
  : Value;

/** The changes to what is inside the field at `At`. */
type Inside<At extends unknown[], Move, Constant> =
  | Extract<Move, { what: [...At, unknown, ...unknown[]] }>
  | Extract<Constant, { parent: [...At, ...unknown[]] }>;

type Laid<Value, At extends unknown[], Move, Constant> = [Inside<At, Move, Constant>] extends [
  never,
]
  ? Value
  : unknown extends Value
    ? Value
    : Value extends readonly (infer Item)[]
      ? Laid<Item, At, Move, Constant>[]
      : Value extends object
        ?
            | Kept<Value, keyof Value, At, Move, Constant>
            | Moved<Value, Move, At, Move, Constant>
            | Extract<Constant, { parent: At }> extends infer Members
          ? ObjectOf<Members>
          : never
        : Value;

type Kept<Value, Key, At extends unknown[], Move, Constant> = Key extends keyof Value
  ? [Extract<Move, { what: [...At, NameOf<Key>] }>] extends [never]
    ? Member<Key, Value[Key], [...At, NameOf<Key>], Move, Constant>
    : never
  : never;

type Moved<Value, One, At extends unknown[], Move, Constant> = One extends {
  parent: At;
  name: infer Name;
  what: [...At, ...infer From];
}
  ? Member<Name, Read<Value, From>, [...At, ...From], Move, Constant>
  : never;

/** An object that has lost all its members goes. */
type Member<Name, Value, At extends unknown[], Move, Constant> = [
  Inside<At, Move, Constant>,
] extends [never]
  ? { name: Name; what: Value }
  : Laid<Value, At, Move, Constant> extends infer Result
    ? [Names<Result>] extends [never]
      ? never
      : { name: Name; what: Result }
    : never;

type ObjectOf<Members> = Flat<
  {
    [One in Members as undefined extends What<One> ? never : Named<One>]: What<One>;
  } & {
    [One in Members as undefined extends What<One> ? Named<One> : never]?: Exclude<
      What<One>,
      undefined
    >;
  }
>;

type What<One> = One["what" & keyof One];
type Named<One> = One["name" & keyof One] & PropertyKey;
