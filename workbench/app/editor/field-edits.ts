import { covers, plainPath } from "../../../shared/compose/fields/field-paths.ts";
import type { NarrowSpec } from "../../../shared/compose/narrow/spec.ts";
import { changed, unlessEmpty } from "./slot.ts";

const holds = (outer: string, path: string): boolean => covers(plainPath(outer), path);

/** The base's fields, and any picked path that is not among them. */
export function fieldRows(declared: string[], { pick = [] }: NarrowSpec): string[] {
  const others = pick.filter((one) => !declared.some((path) => holds(one, path)));
  return [...declared, ...new Set(others.map(plainPath))];
}

export const isPicked = ({ pick }: NarrowSpec, path: string): boolean =>
  pick?.some((one) => holds(one, path)) ?? true;

/** Paths that cover just the `wanted` of `all`. Those of `before` stay wherever they still fit. */
function covering(all: string[], wanted: string[], before: string[] = []): string[] {
  const unwanted = all.filter((path) => !wanted.includes(path));
  const kept = before.filter((one) => !unwanted.some((path) => holds(one, path)));
  return [...kept, ...wanted.filter((path) => !kept.some((one) => holds(one, path)))];
}

function moved(path: string, moves: [from: string, to: string][]): string {
  const [move] = moves
    .map((pair) => pair.map(plainPath) as [string, string])
    .filter(([from]) => covers(from, path))
    .sort(([a], [b]) => b.length - a.length);
  return move ? move[1] + path.slice(move[0].length) : path;
}

const newPath = ({ rename = {} }: NarrowSpec, path: string): string =>
  moved(path, Object.entries(rename));

/** What the tool returns, by the paths that `show` uses. */
export const returned = (rows: string[], spec: NarrowSpec): string[] => [
  ...rows.filter((path) => isPicked(spec, path)).map((path) => newPath(spec, path)),
  ...Object.keys(spec.constants ?? {}).map(plainPath),
];

export const isOnRequest = ({ show }: NarrowSpec, path: string): boolean =>
  show?.every((one) => !holds(one, path)) ?? false;

export function withOnRequest(rows: string[], spec: NarrowSpec, held: string[]): NarrowSpec {
  const all = returned(rows, spec);
  const live = spec.show?.filter((one) =>
    all.some((path) => holds(one, path) || covers(path, plainPath(one))),
  );
  const wanted = all.filter((path) => !held.includes(path));
  return changed(spec, { show: covering(all, wanted, live) });
}

/** Keeps the same fields on request when `pick`, `rename` or `constants` change. */
export function reshaped(rows: string[], before: NarrowSpec, after: NarrowSpec): NarrowSpec {
  if (!before.show) return after;
  const fields = rows
    .filter((path) => isPicked(before, path) && isOnRequest(before, newPath(before, path)))
    .map((path) => newPath(after, path));
  const constants = Object.keys(before.constants ?? {}).map(plainPath);
  const held = [...fields, ...constants.filter((path) => isOnRequest(before, path))];
  return withOnRequest(rows, after, held);
}

/** `loaded` is the spec that was opened, so that ticking a field again undoes unticking it. */
export function withPicked(
  rows: string[],
  spec: NarrowSpec,
  ticked: string[],
  loaded: NarrowSpec,
): NarrowSpec {
  const whole = !loaded.pick && rows.every((path) => ticked.includes(path));
  const pick = whole ? undefined : covering(rows, ticked, loaded.pick);
  const regained = Object.entries(loaded.rename ?? {}).filter(
    ([from]) => !rows.some((path) => holds(from, path) && isPicked(spec, path)),
  );
  const moves = [...regained, ...Object.entries(spec.rename ?? {})].filter(([from]) =>
    ticked.some((path) => holds(from, path)),
  );
  const rename = unlessEmpty(Object.fromEntries(moves));
  return reshaped(rows, spec, changed(spec, { pick, rename }));
}
