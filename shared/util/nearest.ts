import { distance } from "fastest-levenshtein";

const MAX_LENGTH = 64;

/** The names that are most like `given`, the nearest first. */
export function nearest(names: Iterable<string>, given: string, count = 3): string[] {
  const plain = (text: string): string => text.slice(0, MAX_LENGTH).toLowerCase();
  // One word of a name counts too, so that "campain" is near campaign_source.
  const words = (text: string): string[] => [text, ...text.split(/[_ ]/)];
  const apart = (a: string, b: string): number => distance(a, b) / Math.max(a.length, b.length, 1);
  const wanted = plain(given);
  const gap = (real: string): number =>
    apart(real, wanted) +
    Math.min(...words(real).flatMap((a) => words(wanted).map((b) => apart(a, b))));
  return [...names]
    .map((name) => ({ name, gap: gap(plain(name)) }))
    .sort((a, b) => a.gap - b.gap)
    .slice(0, count)
    .map(({ name }) => name);
}
