/** One letter for one, so that it can be done in SQL too. */
export function foldLetter(letter: string): string {
  const upper = letter.toUpperCase();
  const lower = (upper.length === letter.length ? upper : letter).toLowerCase();
  return lower.length === letter.length ? lower : letter;
}

/** Letters that are not just the upper case of what they match. */
export const IRREGULAR = Object.entries({
  İ: "i",
  ı: "i",
  "i\u0307": "i",
  ß: "ss",
  ẞ: "ss",
  ς: "σ",
});

/** Text in the form in which it matches in any letter case, composed or decomposed. */
export function fold(text: string): string {
  if (!/[^\0-\x7f]/.test(text)) return text.toLowerCase();
  return IRREGULAR.reduce(
    (rest, [from, to]) => rest.replaceAll(from, to),
    text.normalize().replace(/./gsu, foldLetter),
  );
}
