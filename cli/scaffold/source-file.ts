// Acorn gives positions, and text is only ever inserted at them. A printer such as magicast's
// would reflow the lists that it changes, and move their comments.
import { tsPlugin } from "@sveltejs/acorn-typescript";
import { Parser } from "acorn";
import type {
  AnyNode,
  ArrayExpression,
  Comment,
  ImportDeclaration,
  ObjectExpression,
  Program,
  Token,
} from "acorn";
import { inStyleOf } from "./files.ts";

export interface SourceFile {
  text: string;
  program: Program;
  /** Every node, at any depth. */
  nodes: AnyNode[];
  imports: ImportDeclaration[];
  tokens: Token[];
  comments: Comment[];
}

export type Insertion = [at: number, text: string];

const TypeScriptParser = Parser.extend(tsPlugin());

/** `undefined` for text with a syntax error. */
export function parseSource(text: string): SourceFile | undefined {
  const tokens: Token[] = [];
  const comments: Comment[] = [];
  try {
    const program = TypeScriptParser.parse(text, {
      ecmaVersion: "latest",
      sourceType: "module",
      locations: true,
      preserveParens: true,
      onToken: tokens,
      onComment: comments,
    });
    const imports = program.body.filter((node) => node.type === "ImportDeclaration");
    return { text, program, nodes: nodesIn(program), imports, tokens, comments };
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function nodesIn(value: unknown): AnyNode[] {
  if (typeof value !== "object" || value === null) return [];
  const inner = Object.values(value).flatMap(nodesIn);
  return "type" in value ? [value as AnyNode, ...inner] : inner;
}

export function inserted({ text }: SourceFile, insertions: Insertion[]): string {
  return insertions
    .toSorted(([a], [b]) => a - b)
    .reduceRight(
      (all, [at, more]) => all.slice(0, at) + inStyleOf(text, more) + all.slice(at),
      text,
    );
}

/** Past the comments that share a line with what ends at `end`. */
function pastComments({ text, comments }: SourceFile, end: number): number {
  return comments.reduce(
    (at, comment) =>
      comment.start >= at && /^[ \t]*$/.test(text.slice(at, comment.start)) ? comment.end : at,
    end,
  );
}

/** Imports a name below the last import, with the quotes and the semicolon of that one. */
export function addImport(file: SourceFile, name: string, from: string): Insertion {
  const last = file.imports.at(-1)!;
  const single = file.text[last.source.start] === "'" && !from.includes("'");
  const quoted = JSON.stringify(from);
  const path = single ? `'${quoted.slice(1, -1)}'` : quoted;
  const end = file.text[last.end - 1] === ";" ? ";" : "";
  return [pastComments(file, last.end), `\nimport { ${name} } from ${path}${end}`];
}

/** Adds the last items of a list or an object, laid out as the one before them. */
export function addItem(
  file: SourceFile,
  list: ArrayExpression | ObjectExpression,
  ...items: string[]
): Insertion[] {
  const last = (list.type === "ArrayExpression" ? list.elements : list.properties).at(-1);
  if (!last) return [[list.start + 1, items.join(", ")]];
  const before = file.tokens.findLast(({ end }) => end < list.end)!;
  const trailingComma = file.text[before.start] === ",";
  if (before.loc!.end.line === list.loc!.end.line) return [[last.end, `, ${items.join(", ")}`]];
  const line = file.text.slice(last.start - last.loc!.start.column);
  const [indent] = /^[ \t]*/.exec(line)!;
  const at = pastComments(file, before.end);
  const lines = items.map((item) => `\n${indent}${item}`).join();
  if (trailingComma) return [[at, `${lines},`]];
  return [
    [last.end, ","],
    [at, lines],
  ];
}
