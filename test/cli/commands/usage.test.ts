import { join } from "node:path";
import { expect, test } from "vitest";
import { checkout, tempProject, toolmask } from "../project.ts";
import { edited, hello, readNote, sample } from "../sample.ts";

test.each(["", "dev", "list", "call", "deploy", "key", "key add", "key list", "key revoke"])(
  "toolmask %s --help has an example",
  async (command) => {
    const { code, stdout } = await toolmask(checkout, `${command} --help`.trim().split(" "));
    expect(code).toBe(0);
    expect(stdout).toContain(`Example:\n  toolmask ${command}`);
  },
);

test.each([
  [["lsit"], "Did you mean list?"],
  [["call", "notes"], "missing required argument 'tool'"],
  [["call", "notes", "read_note", "{id:1}"], "Pass one JSON object"],
  [["call", "notes", "read_note", "[]"], "Pass one JSON object"],
  [["call", "notes", "read_note", '{"id":9007199254740993}'], '"id" has too many digits'],
  [["call", "notes", "read_note", "-H", "acme"], "'name: value'"],
  [["call", "notes", "read_note", "--url", "ftp://127.0.0.1/mcp"], "https://"],
  [["dev", "--port", "http"], "0 to 65535"],
  [["dev", "--call", "notes"], "<worker> <tool> [json]"],
  [["key", "add", "bot", "notes", "--claim", "acme"], "name=value"],
  [["key", "revoke", "bot", "--id", ""], "toolmask key list"],
])("wrong usage exits 2: %j", async (args, message) => {
  const { code, stderr } = await toolmask(tempProject({}), args);
  expect(stderr).toContain(message);
  expect(code).toBe(2);
});

test.each([
  ["no config", {}, "No wrangler.toml"],
  ["no Workers", { "wrangler.toml": "" }, "has no Workers"],
  ["bad TOML", { "wrangler.toml": "\n\nname = oops" }, "wrangler.toml:3:"],
  ["no entry", { "wrangler.toml": '[env.notes]\nname = "a"' }, 'needs both "name" and "main"'],
  ["a name twice", edited("wrangler.toml", '"team-notes"', '"team-store"'), "both named"],
  ["another Worker", { "wrangler.toml": '[env.a]\nname = "a"\nmain = "a.ts"' }, "It has: a."],
  ["bad source", { ...sample, "notes.ts": "\nexport default {" }, "notes.ts:2:"],
  ["a bad mask", { ...sample, ...edited("masks/read-note.ts", "1.0.0", "one") }, "`version`"],
])("a project with %s exits 1, naming the cause", async (_, files, message) => {
  const { code, stderr } = await toolmask(tempProject(files), ["list", "notes"]);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(code).toBe(1);
});

test("list shows the tools without their system arguments, from any folder of the project", async () => {
  const { stdout } = await toolmask(join(tempProject(sample), "masks"), ["list"]);
  expect(stdout).toBe(`notes (auth: keys)
  read_note
    The title of a note.
    id: string - The note's number
    returns title, team, note

store (a plain Worker, with no tools)
`);
});

test("files with a BOM and CRLF work like clean ones", async () => {
  const windows = Object.entries(sample).map(([path, text]) => [
    path,
    `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  ]);
  const result = await toolmask(tempProject(Object.fromEntries(windows)), ["call", ...readNote]);
  expect(result).toMatchObject({ code: 0, stdout: hello });
});
