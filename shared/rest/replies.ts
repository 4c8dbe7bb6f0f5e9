import type { Mask } from "../mask/types.ts";
import type { Found } from "./kept.ts";
import { partText } from "./parts.ts";
import type { Piece } from "./parts.ts";
import { MAX_SIZE } from "./remainder.ts";
import { search } from "./search.ts";

export const TOOL = "read_rest";

interface Reply {
  text: string;
  note: string;
}

export function offerText({ more }: Pick<Mask, "more">, id: string, parts: number): string {
  const size = parts === 1 ? "1 part" : `${parts} parts`;
  const offer = `For the rest (${size}), call ${TOOL} with id ${id}. Add search to get only matches.`;
  return more ? `${more} ${offer}` : offer;
}

const lostEnd = ({ mask }: Found): string =>
  `The result goes on, but only ${MAX_SIZE} characters of its rest can be read. ${mask.effect === "read" ? `Ask ${mask.name} for less at a time.` : `Do not repeat ${mask.name} to get more.`}`;

export function partReply(found: Found, parts: Piece[][], part: number): Reply {
  const { withheld, incomplete } = found.remainder;
  const text = partText(parts[part - 1]!);
  const place = `Part ${part} of ${parts.length}.`;
  if (part < parts.length)
    return {
      text,
      note: `${place} For the next, call ${TOOL} with the same id and part ${part + 1}.`,
    };
  // A cursor would skip what is gone.
  if (incomplete) return { text, note: `${place} ${lostEnd(found)}` };
  const held = withheld.length > 0 ? " The cut had held back:" : "";
  return {
    text,
    note: [`${place} That is the end of this result.${held}`, ...withheld].join("\n"),
  };
}

export function searchReply(found: Found, parts: Piece[][], part: number, words: string): Reply {
  const { shown, nextPart } = search(parts, words, found.budget, part);
  const text = shown.join("\n") || "No match.";
  if (nextPart) {
    const further = nextPart > part ? "Search again with that part" : "Read that part";
    return {
      text,
      note: `More match, from part ${nextPart} on. ${further}, or search for something rarer.`,
    };
  }
  const { incomplete, withheld } = found.remainder;
  const end = incomplete
    ? ` ${lostEnd(found)}`
    : withheld.length > 0
      ? ` There may be further pages: see the end of part ${parts.length}.`
      : "";
  return {
    text,
    note: `Searched parts ${part} to ${parts.length}, and not what the cut result showed.${end}`,
  };
}
