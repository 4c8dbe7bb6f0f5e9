export { count } from "../../../shared/util/count.ts";

export const when = (time: string): string => `${time.slice(0, 16).replace("T", " ")} UTC`;

export const whole = (number: number): string => Math.round(number).toLocaleString("en");

export const percent = (share: number): string =>
  share.toLocaleString("en", { style: "percent", maximumFractionDigits: 1 });

/** Whether each word of a search stands in one of the texts. */
export function matches(search: string, texts: readonly string[]): boolean {
  const text = texts.join(" ").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}
