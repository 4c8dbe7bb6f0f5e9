import type { Leaf } from "../answer/leaves.ts";
import type { Value } from "../answer/value.ts";
import type { View } from "../answer/views.ts";
import { camel, capital, object, singular, snake } from "../text.ts";

// A shorter schema is easier to read where it is used.
const MIN_SHARED = 80;

const below = (leaves: Leaf[], depth: number): [string, Leaf[]][] => [
  ...Map.groupBy(
    leaves.filter(({ path }) => path.length > depth),
    ({ path }) => path[depth]!,
  ),
];

function wrapped({ wrappers }: Value, code: string): string {
  return wrappers.reduceRight(
    (inner, wrapper) =>
      wrapper === "list" ? `v.array(${inner})` : `open(v.record(v.string(), ${inner}))`,
    code,
  );
}

/**
 * valibot code for these fields of a value. An object that recurs is declared once. CSV and XML are
 * read `fromText` by the schema's types, so there the schema itself must allow for strays.
 */
export function schemaCode(
  root: Value,
  leaves: Leaf[],
  fromText = false,
): { code: string; declarations: string[] } {
  const write = (share: (code: string, name: string) => string): string => {
    const convert = (value: Value, inside: Leaf[], path: string[]): string => {
      const members = new Map(below(inside, path.length));
      if (members.size === 0) {
        const type = value.type === "integer" ? "number" : value.type;
        if (fromText && type !== "string")
          return wrapped(value, `v.union([v.${type}(), v.string()])`);
        return wrapped(value, type === "open" ? "open(v.unknown())" : `v.${type}()`);
      }
      const entries = [...members].map(([name, part]) => {
        const code = convert(value.members().get(name)!, part, [...path, name]);
        return [name, fromText ? `v.nullish(${code})` : code] as const;
      });
      return wrapped(value, share(`v.object(${object(entries)})`, path.at(-1) ?? ""));
    };
    return convert(root, leaves, []);
  };

  // The objects are met in the same order both times.
  const met: string[] = [];
  write((code) => (met.push(code), code));
  const names = new Map<string, string>();
  const declarations: string[] = [];
  let at = 0;
  const code = write((short, field) => {
    const whole = met[at++]!;
    if (whole.length < MIN_SHARED || met.indexOf(whole) === met.lastIndexOf(whole)) return short;
    if (!names.has(whole)) {
      const name = `${capital(camel(singular(snake(field)).replace(/^\d/, "n$&")))}Fields`;
      names.set(whole, [...names.values()].includes(name) ? `${name}${names.size}` : name);
      declarations.push(`const ${names.get(whole)} = ${short};`);
    }
    return names.get(whole)!;
  });
  return { code, declarations };
}

/** The shortest paths for what a view shows, or none if it shows all. A map is shown whole. */
export function shownPaths({ allowed, shown }: View): string[][] | undefined {
  const paths = (leaves: Leaf[], depth: number): string[][] =>
    below(leaves, depth).flatMap(([, inside]) => {
      const sent = inside.filter((leaf) => shown.includes(leaf));
      if (sent.length === 0) return [];
      const { path, group } = sent[0]!;
      const whole = sent.length === inside.length || group.chain[depth]?.wrappers.includes("map");
      // Deeper fields go with their parent, and the output may put one step before these.
      return whole || depth >= 3 ? [path.slice(0, depth + 1)] : paths(inside, depth + 1);
    });
  return shown.length < allowed.length ? paths(allowed, 0) : undefined;
}
