import { literalsIn } from "./catalog.ts";
import type { CatalogColumn } from "./catalog.ts";

/** A row of pg_type. */
export interface PostgresType {
  name: string;
  /** Of a domain. */
  base: number;
  modifier: number;
  notNull: boolean;
  /** Of an array. */
  member: number;
  /** Of an enum. */
  labels: string[] | null;
  /** Of a domain. */
  checks: string[] | null;
}

type Typed = Pick<CatalogColumn, "type" | "caveat" | "values"> & { notNull?: boolean };

const AS_TEXT: Typed = { type: "text", caveat: "read as text, so it does not sort by size" };

const TYPES = new Map<string, Typed>([
  ...Object.entries({
    text: "text varchar bpchar char name citext ltree time inet cidr macaddr",
    uuid: "uuid",
    integer: "int2 int4",
    bigint: "int8",
    real: "float4 float8",
    boolean: "bool",
    date: "date",
    timestamp: "timestamp timestamptz",
    json: "json jsonb",
  }).flatMap(([type, names]) => names.split(" ").map((name) => [name, { type }] as const)),
  ..."money interval timetz int4range int8range numrange daterange tsrange tstzrange"
    .split(" ")
    .map((name) => [name, AS_TEXT] as const),
]);

function numeric(modifier: number): Typed {
  // The low 11 bits are the scale, which may be negative.
  const scale = (((modifier - 4) & 0x7ff) ^ 1024) - 1024;
  if (modifier >= 0 && scale <= 18) return { type: `decimal(${Math.max(scale, 0)})` };
  return {
    type: "real",
    caveat: "read as real, to 15 digits. If it has fixed places, use decimal",
  };
}

/** The values that a CHECK such as `status IN ('a', 'b')` allows, as PostgreSQL prints it. */
export function allowedBy(checks: string[] | null): string[] | undefined {
  const list =
    /^CHECK \(+(?:\w+|"[^"]+")\)?(?:::text)? = ANY \(+ARRAY\[(.*)\](?:\)::text\[\])?\)+$/;
  const [found] = (checks ?? []).flatMap((check) => list.exec(check)?.[1] ?? []);
  return found?.startsWith("'") && !found.includes("ARRAY[") ? literalsIn(found) : undefined;
}

/** Looks through domains and arrays. */
export function postgresType(
  types: Map<number, PostgresType>,
  id: number,
  modifier: number,
): Typed {
  const { name, base, member, labels, ...domain } = types.get(id)!;
  if (base) {
    const inner = postgresType(types, base, domain.modifier);
    const values = allowedBy(domain.checks) ?? inner.values;
    return { ...inner, values, notNull: domain.notNull || inner.notNull };
  }
  if (member) {
    const { type, caveat, values } = postgresType(types, member, modifier);
    return type && !/^json|\]$/.test(type) ? { type: `${type}[]`, caveat, values } : {};
  }
  if (labels) return { type: "text", values: labels };
  return name === "numeric" ? numeric(modifier) : (TYPES.get(name) ?? {});
}
