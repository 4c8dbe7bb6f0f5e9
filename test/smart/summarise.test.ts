import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { split } from "../../masks/logs/parts.ts";
import { calls } from "../support/model-server.ts";
import type { Asked } from "../support/model-server.ts";
import { startFolder } from "./edit-support.ts";
import type { Folder } from "./edit-support.ts";

const CONTEXT = 26_000;

let on: Folder;
let worker: Awaited<ReturnType<Folder["serve"]>>;
beforeAll(async () => {
  on = await startFolder();
  worker = await on.serve("log-summary");
});
afterAll(() => on.close());

function summarise(log: string | Buffer) {
  on.write("build.log", log);
  return worker.call("summarise_log", { path: "build.log" });
}

/** Has a small context, and points at the lines that start with "!". */
function reader({ prompts: [prompt], instructions }: Asked) {
  if (prompt!.length > CONTEXT) return { status: 400, text: "Context length exceeded." };
  if (instructions.includes("summaries"))
    return calls("finish", { summary: `Joined ${prompt!.split("\n").length}.` });
  const marked = [...prompt!.matchAll(/^(\d+)\|!/gm)].map(([, line]) => Number(line));
  const failures =
    marked.length > 0
      ? [{ title: "A failure", first_line: marked[0], last_line: marked.at(-1) }]
      : [];
  return calls("finish", { summary: "s".repeat(800), failures });
}

test("a log far over the model's context is read whole, and failures are quoted exactly", async () => {
  const lines = Array.from(
    { length: 18_000 },
    (_, index) => `ok ${index} - the test passed in good time`,
  );
  // Longer than one part, so that no part sees all of it.
  const long = Array.from(
    { length: 600 },
    (_, index) => `!    at frame${index} (src/deep/path/file.ts:1:2)`,
  );
  const short = ['! expected "é\t" \u001b[31m10.01\u001b[0m  ', `! ${"wide ".repeat(400)}end`];
  lines.splice(5000, 0, ...long);
  lines.push(...short);
  on.model.play(reader);
  const { data, text } = await summarise(lines.join("\r\n"));
  expect(data?.failures, text).toEqual([
    { title: "A failure", line: 5001, details: long.join("\n") },
    { title: "A failure", line: 18_601, details: short.join("\n") },
  ]);
  expect(data.summary).toBe("Joined 2.");
  expect(data.note).toContain("very long lines");
  const seen = on.model.requests.flatMap(({ prompts }) => prompts[0]!.match(/^\d+(?=\|)/gm) ?? []);
  expect(new Set(seen).size).toBe(lines.length);
});

test("a range outside the part is sent back, and a failure that the model missed is named", async () => {
  const finish = (last_line: number) =>
    calls("finish", {
      summary: "One failed.",
      failures: [{ title: "Tax", first_line: 2, last_line }],
    });
  on.model.play([finish(99), finish(3)]);
  const { data } = await summarise("start\nFAIL tax\n  got 10\nok\n\u001b[31mERROR disk full\n");
  expect(on.model.requests[1]!.results).toEqual([
    "Each range must run forwards, within lines 1 to 5.",
  ]);
  expect(data).toMatchObject({
    summary: "One failed.",
    failures: [{ line: 2, details: "FAIL tax\n  got 10" }],
  });
  expect(data.note).toContain("look like failures too: 5.");
});

test("a part that cannot be read fails the call, in place of a summary with a hole", async () => {
  on.model.play((asked, index) => (index === 1 ? { status: 429, retryAfter: 30 } : reader(asked)));
  expect(await summarise("a line of the log\n".repeat(5000))).toMatchObject({
    isError: true,
    text: expect.stringContaining("Try again in 30 s."),
  });
});

test("a log of too many parts asks no model, and the end that it names fits a Free plan's call", async () => {
  const line = "a line of the log that is of a usual length\n";
  on.model.play(reader);
  const { text } = await summarise(line.repeat(80_000));
  expect(on.model.requests).toEqual([]);
  const fitting = Number(/keep only its last (\d+) lines/.exec(text)![1]);
  expect((await summarise(line.repeat(fitting))).data.summary).toBe("Joined 2.");
  expect(on.model.requests.length).toBeLessThanOrEqual(43);
});

test.for([
  ["empty", " \n", /The log is empty/],
  ["too long", "x".repeat(4_000_001), /over 4000000 characters/],
  ["of too many lines", "x\n".repeat(200_001), /over 200000 lines/],
  ["UTF-16", Buffer.from("\uFEFFFAIL", "utf16le"), /not UTF-8/],
  ["gzipped", gzipSync("FAIL"), /not UTF-8/],
] as const)("a log that is %s asks no model", async ([, log, prompt]) => {
  on.model.play([]);
  expect((await summarise(log)).text).toMatch(prompt);
  expect(on.model.requests).toEqual([]);
});

test("parts cover every line, move on, and keep to their size", async () => {
  await fc.assert(
    fc.property(
      fc.array(fc.string({ maxLength: 30 }), { minLength: 1, size: "medium" }),
      (lines) => {
        let last = { from: -1, to: 0 };
        for (const part of split(lines, 60, 15)) {
          expect(part.from > last.from && part.from <= last.to).toBe(true);
          expect(lines.slice(part.from, part.to).join("\n").length).toBeLessThanOrEqual(60);
          last = part;
        }
        expect(last.to).toBe(lines.length);
      },
    ),
    { seed: 8 },
  );
});
