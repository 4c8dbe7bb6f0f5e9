import { printable } from "../util/printable.ts";

/** A client chooses its own name and words, which must neither hide anything nor fill the page. */
export function shortened(text: string, max = 60): string {
  return printable(text.length > max ? `${text.slice(0, max)}…` : text);
}
