const FILLER = new Set(
  "a an and api as at be by for from in is it its of on one or that the this to tool use with".split(
    " ",
  ),
);

const SYNONYMS = new Map(
  [
    "get read fetch retrieve show view",
    "search find lookup",
    "create add new",
    "update edit modify patch change",
    "delete remove",
  ].flatMap((line) => line.split(" ").map((word, _, all) => [word, all[0]!] as const)),
);

/** The lower-case words of prose, or of a name in any style. */
export function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
  return spaced.match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function snakeCase(name: string): string {
  return wordsOf(name).join("_");
}

/** The words that carry meaning, with plurals and synonyms folded. */
export function keyWords(text: string): Set<string> {
  const stems = wordsOf(text)
    .filter((word) => !FILLER.has(word))
    .map((word) => word.replace(/ies$/, "y").replace(/(?<=ch|sh|ss|x)es$|(?<=\w\w[^s])s$/, ""));
  return new Set(stems.map((stem) => SYNONYMS.get(stem) ?? stem));
}
