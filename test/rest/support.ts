import { expect } from "vitest";

type Caller = (name: string, args: object) => Promise<{ texts: string[]; isError?: boolean }>;

export const idIn = (text: string): string | undefined =>
  /call read_rest with id ([\w.-]+)\. /.exec(text)?.[1];

/** Follows the notes from the first part to the last, as a model would. */
export async function readParts(call: Caller, id: string) {
  const parts: { text: string; note: string }[] = [];
  for (let part: string | undefined = "1"; part;) {
    const { texts, isError } = await call("read_rest", { id, part: Number(part) });
    expect(isError, texts[0]).toBeFalsy();
    parts.push({ text: texts[0]!, note: texts[1]! });
    part = /same id and part (\d+)/.exec(texts[1]!)?.[1];
  }
  return parts;
}

const HEADING = /^\[(.+), from (item|line|member) (\d+)(, continued)?\](?:\n|$)/;

/** Adds the parts to what the cut result showed, by their headings alone. */
export function rebuild(shown: unknown, parts: { text: string }[]): unknown {
  const root: any = { value: structuredClone(shown) };
  const sections = new Map<string, { unit: string; first: number; glue: string; text: string }>();
  for (const { text } of parts) {
    for (const piece of text.split(/\n(?=\[.+, from \w+ \d+.*\]$)/m)) {
      const [heading, name, unit, first, continued] = HEADING.exec(piece)!;
      const [glue, body] = [continued ? "" : "\n", piece.slice(heading.length)];
      const known = sections.get(name!);
      if (known) known.text += glue + body;
      else sections.set(name!, { unit: unit!, first: Number(first), glue, text: body });
      const { first: start, text: soFar } = sections.get(name!)!;
      expect(Number(first)).toBe(start + soFar.split("\n").length - body.split("\n").length);
    }
  }
  for (const [name, { unit, first, glue, text }] of sections) {
    const path = ["value", ...(name === "the result" ? [] : name.match(/[^.[\]]+/g)!)];
    const key = path.pop()!;
    const parent = path.reduce((node, step) => node[step], root);
    if (unit === "line") parent[key] += (parent[key] === "" && first === 1 ? "" : glue) + text;
    else if (unit === "item") {
      expect(first).toBe(parent[key].length + 1);
      parent[key].push(...JSON.parse(`[${text.replaceAll("\n", ",")}]`));
    } else {
      const members = JSON.parse(`{${text.replaceAll("\n", ",")}}`);
      expect(Object.keys(members).filter((member) => member in parent[key])).toEqual([]);
      Object.assign(parent[key], members);
    }
  }
  return root.value;
}
