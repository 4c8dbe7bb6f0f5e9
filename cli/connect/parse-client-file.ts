import { parse as parseTomlText } from "@decimalturn/toml-patch";
import { parse, printParseErrorCode } from "jsonc-parser";
import type { ParseError } from "jsonc-parser";
import { isRecord } from "../../shared/tooling.ts";

export const isToml = (path: string): boolean => /\.toml$/i.test(path);

function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (!errors[0]) return value === undefined ? {} : value;
  const lines = text.slice(0, errors[0].offset).split(/\r\n?|\n/);
  const words = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
  throw new Error(
    `${words.toLowerCase()} at line ${lines.length}, column ${lines.at(-1)!.length + 1}`,
  );
}

function parseToml(text: string): unknown {
  try {
    return parseTomlText(text);
  } catch (error) {
    // The parser's own message quotes the line, which may hold a key.
    const { line, column } = error as { line?: number; column?: number };
    // oxlint-disable-next-line preserve-caught-error
    throw new Error(line ? `see line ${line}, column ${column}` : "see that no key is there twice");
  }
}

/** A client's file, as TOML or as JSON with comments. An empty one has no settings. */
export function parseClientFile(path: string, text: string): Record<string, unknown> {
  try {
    const settings = (isToml(path) ? parseToml : parseJsonc)(text.replace(/^\uFEFF/, ""));
    if (isRecord(settings)) return settings;
    throw new Error("it holds no object");
  } catch (cause) {
    throw new Error(`${path} is not valid ${isToml(path) ? "TOML" : "JSON"}`, { cause });
  }
}
