// Dotted paths for the compiler. Only the paths that a spec gives are followed, and those of a type
// are never listed, so a large or recursive schema costs no more than a small one.

/** As `splitPath`: the names in a path. */
export type Steps<
  Path extends string,
  Start extends string = "",
> = Path extends `${infer Head}.${infer Rest}`
  ? Head extends `${infer Part}\\`
    ? Steps<Rest, `${Start}${Part}.`>
    : [...Step<`${Start}${Head}`>, ...Steps<Rest>]
  : Step<`${Start}${Path}`>;

type Step<Name> = Name extends `${infer List}[]` ? Step<List> : Name extends "" ? [] : [Name];

/** Those of the paths that start with `Name`, without it. */
export type Below<Paths, Name> = Paths extends [Name, ...infer Rest] ? Rest : never;

export type NameOf<Key> = `${Key & (string | number)}`;

/** Lists are passed through. The depth is bounded, since a type may be a list of itself. */
type Items<Value, Depth extends 0[] = []> = Value extends readonly (infer Item)[]
  ? Depth["length"] extends 8
    ? never
    : Items<Item, [...Depth, 0]>
  : Value;

type Keys<Value> = unknown extends Value
  ? string
  : Value extends object
    ? NameOf<keyof Value>
    : never;

/** The names of a value's members, in any of its forms. `string` where they are not known. */
export type Names<Value> = Keys<Items<Value>>;

type Member<Value, Name> = Value extends object
  ? { [Key in keyof Value]-?: Name extends NameOf<Key> ? Value[Key] : never }[keyof Value]
  : never;

export type Escaped<Name extends string> = Name extends `${infer Head}.${infer Rest}`
  ? `${Head}\\.${Escaped<Rest>}`
  : Name;

/** `Path` if the value has it, else the paths that could be meant, for the compiler to suggest. */
export type Nearest<Value, Path extends string, Left = Steps<Path>> = string extends Path
  ? Path
  : Follow<Value, Left, Path, "">;

type Follow<Value, Left, Path, Start extends string> = Left extends [
  infer Name extends string,
  ...infer Rest,
]
  ? // A step that is computed may be any name.
    string extends Names<Value> | Name
    ? Path
    : Name extends Names<Value>
      ? Follow<Member<Items<Value>, Name>, Rest, Path, `${Start}${Escaped<Name>}.`>
      : `${Start}${Escaped<Names<Value>>}`
  : Path;

export type Flat<Value> = { [Key in keyof Value]: Value[Key] } & {};

/** A value of which only the fields at `Paths` are certain to be there. */
export type AtLeast<Value, Paths> = [] extends Paths
  ? Value
  : Value extends readonly (infer Item)[]
    ? AtLeast<Item, Paths>[]
    : Value extends object
      ? Flat<
          {
            [
              Key in keyof Value as [Below<Paths, NameOf<Key>>] extends [never] ? never : Key
            ]: AtLeast<Value[Key], Below<Paths, NameOf<Key>>>;
          } & {
            [
              Key in keyof Value as [Below<Paths, NameOf<Key>>] extends [never] ? Key : never
            ]?: AtLeast<Value[Key], never>;
          }
        >
      : Value;
