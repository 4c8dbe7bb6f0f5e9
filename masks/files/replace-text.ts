import { defineMask, fail, MaskError } from "toolmask";
import * as v from "valibot";
import { insideFolder, Path, readFile } from "./read-file.ts";
import { closest, lineAt, looseLines, places, splice, withLf } from "./text.ts";
import { files } from "./upstream.ts";

const MAX_FILE = 1_000_000;
const MAX_TEXT = 100_000;
const TURN_MS = 60_000;

const Text = v.pipe(
  v.string(),
  v.maxLength(MAX_TEXT, `Edit at most ${MAX_TEXT} characters at a time.`),
);

export const Edit = v.object({
  path: Path,
  old_text: v.pipe(
    Text,
    v.description("The text to replace. It must occur once"),
    v.nonEmpty("Give the text to replace."),
  ),
  new_text: v.pipe(Text, v.description("The text to put in its place")),
});

export const Replaced = v.object({ line: v.number(), old_text: v.string(), new_text: v.string() });

export const replaceText = defineMask({
  name: "replace_text",
  version: "1.0.0",
  description: "Replaces text that occurs exactly once in the file.",
  input: Edit,
  output: Replaced,
  guards: [insideFolder],
  uses: { readFile, edit: files.tools.edit_file },
  errors: {
    edit: {
      rejected: "The file cannot be written, has just changed, or holds a key of this tool.",
    },
  },
}).run(({ input, call }) =>
  inTurn(input.path, async () => {
    const { path, old_text, new_text } = input;
    const { text: raw } = await call.readFile({ path });
    if (raw.length > MAX_FILE) fail(`${path} has over ${MAX_FILE} characters, too many to edit.`);
    // The server reads any other bytes as U+FFFD, and would write that back.
    if (raw.includes("\uFFFD") || raw.includes("\0"))
      fail(`${path} is not UTF-8 text, so an edit would damage it.`);

    const [text, wanted] = [withLf(raw), withLf(old_text)];
    const start = onlyPlace(text, wanted);
    const edited = splice(raw, start, start + wanted.length, new_text);
    if (!edited.isWellFormed())
      fail("old_text or new_text has half of a character, such as an emoji. Give it whole.");
    if (edited === raw) fail("old_text and new_text are the same, so there is nothing to change.");
    // The server takes a first or loose match, so it gets the whole file: that also fails if the
    // file was changed meanwhile. It turns CRLF into LF, once, and the extra CR undoes that.
    await call.edit({
      path,
      edits: [{ oldText: raw, newText: edited.replaceAll("\r\n", "\r\r\n") }],
    });
    return { line: lineAt(text, start), old_text, new_text };
  }),
);

function onlyPlace(text: string, wanted: string): number {
  const exact = places(text, wanted);
  if (exact.length === 1) return exact[0]!;
  const lines = exact.length > 0 ? exact.map((at) => lineAt(text, at)) : looseLines(text, wanted);
  if (lines.length > 1) {
    const how = exact.length > 0 ? "" : ", apart from spacing";
    fail(
      `old_text matches in several places${how} (lines ${lines.join(", ")}). Add neighbouring text to old_text and new_text, so that just one matches.`,
    );
  }
  const near = closest(text, wanted);
  const hint = near ? `The closest lines are:\n${near}` : "Nothing in it is similar.";
  throw new MaskError("failed", { code: "no_match" }, `old_text is not in the file. ${hint}`);
}

const turns = new Map<string, number>();

/**
 * The server has no lock, so of two parallel edits it would lose one. This polls, since workerd
 * drops the promises of a request that has ended.
 */
async function inTurn<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  const name = (path.split("/").findLast((part) => part && part !== ".") ?? "")
    .normalize()
    .toLowerCase();
  while ((turns.get(name) ?? 0) > Date.now())
    await new Promise((resolve) => setTimeout(resolve, 10));
  turns.set(name, Date.now() + TURN_MS);
  try {
    return await work();
  } finally {
    turns.delete(name);
  }
}
