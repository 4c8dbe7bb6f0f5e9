import { invalid } from "../../util/errors.ts";

interface Values {
  text: string;
  uuid: string;
  integer: number;
  /** Digits, as a number would round them. */
  bigint: string;
  real: number;
  boolean: boolean;
  date: string;
  timestamp: string;
  json: unknown;
}

type Single = keyof Values | `decimal(${number})`;
type Present = Single | `${Exclude<Single, "json">}[]`;

/** `[]` makes a list, and a `?` at the end allows null. A decimal states its digits after the point. */
export type TypeName = Present | `${Present}?`;
export type TypeNames = Readonly<Record<string, TypeName>>;

type ValueOf<Name> = Name extends `${infer Base}?`
  ? ValueOf<Base> | null
  : Name extends `${infer Member}[]`
    ? ValueOf<Member>[]
    : Name extends keyof Values
      ? Values[Name]
      : string;

export type RowOf<Names extends TypeNames> = {
  -readonly [Key in keyof Names]: ValueOf<Names[Key]>;
};

export type Kind = keyof Values | "decimal";

export interface Type {
  kind: Kind;
  scale: number;
  nullable: boolean;
  /** Each row holds a list of such values. */
  list?: boolean;
}

export interface Column extends Type {
  name: string;
}

const TYPE =
  /^(?:(text|uuid|integer|bigint|real|boolean|date|timestamp|json(?!\[))|decimal\((1[0-8]|\d)\))(\[\])?(\?)?$/;

export const isName = (name: string): boolean => /^[\p{L}_][\p{L}\p{N}_ $-]*$/u.test(name);

export function checkName(owner: string, name: string): string {
  if (isName(name)) return name;
  return invalid(owner, `${JSON.stringify(name)} is not a table's or a column's name.`);
}

export function parseColumn(owner: string, name: string, type: string): Column {
  const [matched, kind = "decimal", scale = 0, list, nullable] = TYPE.exec(type) ?? [];
  const known = "text, uuid, integer, bigint, real, decimal(2), boolean, date, timestamp or json";
  if (!matched)
    invalid(
      owner,
      `the type of "${name}" must be ${known}, with ? to allow null. Any but json takes [] for a list.`,
    );
  checkName(owner, name);
  return {
    name,
    kind: kind as Kind,
    scale: Number(scale),
    nullable: Boolean(nullable),
    list: Boolean(list),
  };
}

/** The type of each member of a list. */
export function memberOf<Listed extends Type>(type: Listed): Listed {
  return { ...type, list: false, nullable: false };
}

export function parseColumns(owner: string, names: TypeNames = {}): Column[] {
  return Object.entries(names).map(([name, type]) => parseColumn(owner, name, type));
}

export function textColumn(name: string): Column {
  return { name, kind: "text", scale: 0, nullable: false };
}
