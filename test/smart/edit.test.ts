import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { splice, withLf } from "../../masks/files/text.ts";
import { CLIENTS } from "../support/clients.ts";
import { calls, PROVIDERS } from "../support/model-server.ts";
import { FILES_KEY, startFolder } from "./edit-support.ts";
import type { Folder } from "./edit-support.ts";

const CODE = "function total(items) {\n\tconst tax = 0.1;\n\treturn sum(items) * (1 + tax);\n}\n";
const SLIP = { path: "a.js", old_text: "  const tax = 0.10;", new_text: "  const tax = 0.2;" };
const FIX = { old_text: "const tax = 0.1;", new_text: "const tax = 0.2;" };

let on: Folder;
let worker: Awaited<ReturnType<Folder["serve"]>>;
const edit = (old_text: string, new_text: string, path = "a.js") =>
  worker.call("edit_file", { path, old_text, new_text });
beforeAll(async () => {
  on = await startFolder();
  worker = await on.serve("smart-edit");
});
afterAll(() => on.close());
beforeEach(() => {
  on.write("a.js", CODE);
  on.model.play([]);
});

test.for(CLIENTS)("an exact edit asks no model (client %s)", async (version) => {
  const { call } = await worker.client(version);
  const { data } = await call("edit_file", { path: "a.js", old_text: "0.1", new_text: "$& é" });
  expect(data.line).toBe(2);
  expect(data.repaired).toBeUndefined();
  expect(on.read("a.js")).toBe(CODE.split("0.1").join("$& é"));
  expect(on.model.requests).toEqual([]);
});

test.for(PROVIDERS)("a failed edit is repaired through %s, in workerd", async (provider) => {
  const { call } = await on.serve("smart-edit", on.model.vars(provider));
  on.model.play([
    calls("replace_text", { old_text: "WRONG GUESS", new_text: "x" }),
    {
      calls: [
        { name: "find_text", input: { text: "TAX =" } },
        { name: "read_lines", input: { from: "3" } },
      ],
    },
    calls("replace_text", FIX),
  ]);
  const { data, text } = await call("edit_file", { ...SLIP, purpose: "Raise the tax." });
  expect(data, text).toMatchObject({ line: 2, repaired: FIX });
  expect(on.read("a.js")).toBe(CODE.replace("0.1", "0.2"));
  expect(text).not.toMatch(/WRONG GUESS|not in the file|The file has/);
  const [first, , last] = on.model.requests;
  expect(first!.prompts[0]).toMatch(/Raise the tax\.[^]*2\|\tconst tax = 0\.1;/);
  expect(last!.results).toEqual([
    expect.stringContaining("old_text is not in the file. Nothing in it is similar."),
    "2|\tconst tax = 0.1;",
    "3|\treturn sum(items) * (1 + tax);\n4|}\n5|\nThe file has 5 lines.",
  ]);
});

test("the repair can reach no other file", async () => {
  on.write("b.js", CODE);
  on.model.play([
    calls("replace_text", { ...FIX, path: "b.js" }),
    calls("read_lines", { from: 1, path: "b.js" }),
    calls("give_up", { reason: "It is gone." }),
  ]);
  const { text, isError } = await worker.call("edit_file", SLIP);
  expect([isError, text]).toEqual([
    true,
    expect.stringMatching(/^Could not do this: It is gone\./),
  ]);
  expect([on.read("a.js"), on.read("b.js")]).toEqual([CODE, CODE]);
  const { tools, results } = on.model.requests[2]!;
  expect(JSON.stringify(tools)).not.toContain('"path"');
  expect(results).toEqual([
    expect.stringMatching(/unknown argument "path"/),
    expect.stringMatching(/unknown argument "path"/),
  ]);
});

test("a repair that never converges stops at its limit, with the closest lines", async () => {
  on.model.play(() => calls("replace_text", { old_text: "WRONG GUESS", new_text: "x" }));
  const { text, isError } = await worker.call("edit_file", SLIP);
  expect(isError).toBe(true);
  expect(text).toMatch(/limit of 6 steps.*copied exactly[^]*2\|\tconst tax = 0\.1;/);
  expect(text).not.toMatch(/WRONG GUESS|may have taken effect/);
  expect(on.model.requests).toHaveLength(6);
  expect(on.read("a.js")).toBe(CODE);
});

test.for([
  ["exactly", "a\n  x = 1\nb\n  x = 1\n", "x = 1", "2, 4"],
  ["apart from spacing", "a\n  x = 1\nb\n\tx = 1\n", "    x=1", "2, 4"],
  ["overlapping", "ab\nab\nab\n", "ab\nab", "1, 2"],
  ["under mixed line ends", "a\r\nb\na\nb\n", "a\nb", "1, 3"],
])(
  "text that matches twice, %s, changes nothing and asks no model",
  async ([, content, wanted, lines]) => {
    on.write("a.js", content!);
    expect((await edit(wanted!, "y")).text).toContain(`(lines ${lines})`);
    expect(on.read("a.js")).toBe(content);
    expect(on.model.requests).toEqual([]);
  },
);

test("the repair cannot take the first of several matches either", async () => {
  on.model.play([
    calls("replace_text", { old_text: "tax", new_text: "vat" }),
    calls("give_up", { reason: "Unclear." }),
  ]);
  await worker.call("edit_file", SLIP);
  expect(on.model.requests[1]!.results[0]).toContain("(lines 2, 3)");
  expect(on.read("a.js")).toBe(CODE);
});

test.for([
  ["CRLF and a BOM", "\uFEFFa\r\nb\r\nc\r\n", "\uFEFFa\r\nB\r\nB\r\nC\r\n"],
  ["mixed line ends", "a\r\r\nb\nc\r\nd", "a\r\r\nB\nB\nC\r\nd"],
])("%s are kept", async ([, before, after]) => {
  on.write("a.js", before!);
  expect((await edit("b\nc", "B\nB\nC")).data.line).toBe(2);
  expect(on.read("a.js")).toBe(after);
});

test("a splice changes its range alone", async () => {
  const lines = fc.array(fc.constantFrom("a", "b", "\n", "\r\n")).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(lines, lines, lines, (before, middle, after) => {
      const start = withLf(before).length;
      expect(splice(before + middle + after, start, start + withLf(middle).length, "X")).toBe(
        `${before}X${after}`,
      );
    }),
    { seed: 8 },
  );
});

test.for([
  ["Latin-1", Buffer.from("café tax", "latin1"), /not UTF-8/],
  ["UTF-16", Buffer.from("tax", "utf16le"), /not UTF-8/],
  ["too large", Buffer.from(`tax${"x".repeat(1_000_000)}`), /over 1000000 characters/],
  ["holding a secret of the Worker", Buffer.from(`tax ${FILES_KEY}`), /holds a key/],
] as const)("a file that is %s is left as it is", async ([, bytes, prompt]) => {
  on.write("a.js", bytes);
  expect((await edit("tax", "vat")).text).toMatch(prompt);
  expect(readFileSync(join(on.folder, "a.js")).equals(bytes)).toBe(true);
});

test("a failed write keeps the file's text out of the log", async () => {
  on.write("a.js", `CONFIDENTIAL tax ${FILES_KEY}`);
  expect((await edit("tax", "vat")).isError).toBe(true);
  await expect.poll(() => worker.logs.join("\n")).toContain('"rejected"');
  expect(worker.logs.join("\n")).not.toContain("CONFIDENTIAL");
});

test("parallel edits of one file are all kept", async () => {
  const names = Array.from({ length: 12 }, (_, index) => `<${index}>`);
  on.write("a.js", names.join("\n"));
  const results = await Promise.all(names.map((name) => edit(name, `${name}!`)));
  expect(results.filter(({ isError }) => isError)).toEqual([]);
  expect(on.read("a.js")).toBe(names.map((name) => `${name}!`).join("\n"));
});

test("paths stay in the folder, and no message says where that is", async () => {
  on.write("../outside.txt", "tax");
  symlinkSync(join(on.folder, "../outside.txt"), join(on.folder, "link.txt"));
  for (const [path, prompt] of [
    ["../outside.txt", /^path must be relative/],
    [join(on.folder, "../outside.txt"), /^path must be relative/],
    ["link.txt", /^link.txt is not a file that this tool may read/],
    ["none/b.js", /^There is no file none\/b.js/],
  ] as const) {
    const { text } = await edit("tax", "vat", path);
    expect(text).toMatch(prompt);
    expect(text).not.toContain(on.folder);
  }
  expect(on.read("../outside.txt")).toBe("tax");
  expect(on.model.requests).toEqual([]);
});

test("half of a character is neither cut out nor written", async () => {
  on.write("a.js", "a 😀 b");
  for (const [from, to] of [
    ["\ud83d", "x"],
    ["b", "\ud83d"],
  ] as const) {
    expect((await edit(from, to)).text).toContain("half of a character");
    expect(on.read("a.js")).toBe("a 😀 b");
  }
});
