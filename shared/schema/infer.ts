interface Scalars {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

type RequiredNames<Schema> = Schema extends { required: readonly (infer Name)[] }
  ? string extends Name
    ? never
    : Name
  : never;

type Null<Schema> = Schema extends { nullable: true }
  ? null
  : Schema extends { type: readonly (infer Type)[] }
    ? Type extends "null"
      ? null
      : never
    : never;

/** These keywords may declare further members. */
type Others<Schema> = keyof Schema & ("$ref" | "allOf" | "anyOf" | "oneOf") extends never
  ? unknown
  : Record<string, unknown>;

type ObjectOf<Members, Needed> = {
  -readonly [Name in keyof Members as Name & Needed]: Infer<Members[Name]>;
} & {
  -readonly [Name in keyof Members as Exclude<Name, Needed>]?: Infer<Members[Name]>;
};

/** The type of a JSON Schema, as far as plain keywords go. A reference is `unknown`. */
export type Infer<Schema> = Schema extends
  | { enum: readonly (infer Value)[] }
  | { const: infer Value }
  ? Value | Null<Schema>
  : Schema extends { properties: infer Members }
    ? (ObjectOf<Members, RequiredNames<Schema>> & Others<Schema>) | Null<Schema>
    : Schema extends { items: infer Item }
      ? readonly Infer<Item>[] | Null<Schema>
      : Schema extends { anyOf: readonly (infer Option)[] }
        ? Infer<Option>
        : Schema extends {
              type:
                | (infer Type extends keyof Scalars)
                | readonly (infer Type extends keyof Scalars)[];
            }
          ? Scalars[Type] | Null<Schema>
          : unknown;
