import { defineMask, guard } from "toolmask";
import { resultText } from "toolmask/mcp";
import * as v from "valibot";
import { files } from "./upstream.ts";

export const Path = v.pipe(
  v.string(),
  v.description("Relative path of the file"),
  v.maxLength(1000, "Give a shorter path."),
);

export const insideFolder = guard("path", {
  inside: ".",
  prompt: 'path must be relative to the folder, written with / and without "..".',
});

/** For other masks: no Worker serves it. */
export const readFile = defineMask({
  name: "read_whole_file",
  version: "1.0.0",
  description: "The whole text of one file.",
  input: v.object({ path: Path }),
  output: v.object({ text: v.string() }),
  guards: [insideFolder],
  uses: { read: files.tools.read_text_file },
  errors: {
    read: {
      // The server's own text gives away where the folder is.
      rejected: ({ input, reason = "" }) =>
        reason.includes("ENOENT") || reason.includes("does not exist")
          ? `There is no file ${input.path}. Check the path.`
          : `${input.path} is not a file that this tool may read.`,
      too_large: ({ input }) => `${input.path} is too large for this tool.`,
    },
  },
}).run(async ({ input, call }) => ({ text: resultText(await call.read(input)) }));
