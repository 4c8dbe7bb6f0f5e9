import { parseJson } from "../../../shared/util/json.ts";

export const MAX_SHOWN = 40_000;
const MAX_INDENTS = 40;

/** Indents JSON as text, since parsing would round a long number. */
export function laidOut(text: string): string {
  if (text.length > MAX_SHOWN) return text.slice(0, MAX_SHOWN);
  if (typeof parseJson(text) !== "object") return text;
  let depth = 0;
  const line = (step: number): string => `\n${"  ".repeat(Math.min((depth += step), MAX_INDENTS))}`;
  return text.replace(/"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    if (token === "{" || token === "[") return token + line(1);
    if (token === "}" || token === "]") return line(-1) + token;
    return token === "," ? token + line(0) : token === ":" ? ": " : token.trim();
  });
}

/** A value as a person would type it. */
export const asTyped = (value: unknown): string =>
  typeof value === "string" ? value : (JSON.stringify(value) ?? "");
