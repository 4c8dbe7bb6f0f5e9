import { printable } from "../util/printable.ts";

const MAX_NAME = 60;

/** A client chooses its own name, which must neither hide anything nor fill the page. */
export function clientName(name: string): string {
  return printable(name.length > MAX_NAME ? `${name.slice(0, MAX_NAME)}…` : name);
}
