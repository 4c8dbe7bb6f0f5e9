import { defineMask } from "toolmask";
import * as v from "valibot";
import { Path, readFile } from "./read-file.ts";
import { excerpt, lineAt, numbered, places, withLf } from "./text.ts";

const PAGE = 120;
const Shown = v.object({ lines: v.string() });

export const readLines = defineMask({
  name: "read_lines",
  version: "1.0.0",
  description: `Shows ${PAGE} numbered lines of the file.`,
  input: v.object({
    path: Path,
    from: v.pipe(v.number(), v.description("The first line"), v.integer(), v.minValue(1)),
  }),
  output: Shown,
  uses: { readFile },
  render: ({ lines }) => lines,
  more: "Start at a later line for the rest.",
}).run(async ({ input: { path, from }, call, note }) => {
  const lines = withLf((await call.readFile({ path })).text).split("\n");
  note(`The file has ${lines.length} lines.`);
  return { lines: excerpt(lines, from - 1, from - 1 + PAGE) };
});

export const findText = defineMask({
  name: "find_text",
  version: "1.0.0",
  description: "Shows the first lines of the file that hold some text, in any letter case.",
  input: v.object({
    path: Path,
    text: v.pipe(v.string(), v.description("Plain text"), v.nonEmpty("Give some text.")),
  }),
  output: Shown,
  uses: { readFile },
  render: ({ lines }) => lines || "No line has it.",
}).run(async ({ input, call }) => {
  const text = withLf((await call.readFile({ path: input.path })).text);
  const [lines, lower] = [text.split("\n"), text.toLowerCase()];
  const found = places(lower, withLf(input.text).toLowerCase()).map((at) => lineAt(lower, at) - 1);
  return { lines: [...new Set(found)].map((index) => numbered(lines[index]!, index)).join("\n") };
});
