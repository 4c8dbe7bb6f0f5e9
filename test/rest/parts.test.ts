import * as fc from "fast-check";
import { defineMask, narrow, open, readRest } from "toolmask";
import { conversations } from "toolmask/state";
import * as v from "valibot";
import { expect, test } from "vitest";
import { memoryStore } from "../state/memory.ts";
import { block, pinned, served } from "../support/in-process.ts";
import { keyed } from "../support/keyed.ts";
import { idIn, readParts, rebuild } from "./support.ts";

const about = { name: "read", version: "1.0.0", description: "Reads.", input: v.object({}) };

const line = fc
  .tuple(fc.constantFrom("a", "word ", '"q" \\', "😀", "é", ""), fc.constantFrom(1, 3, 20, 400))
  .map(([piece, times]) => piece.repeat(times));
const text = fc.array(line, { maxLength: 12 }).map((lines) => lines.join("\n"));
const list = fc.array(fc.oneof(fc.nat(), text, fc.record({ id: fc.nat(), body: text })), {
  maxLength: 8,
});
const members = fc
  .nat(300)
  .map((length) => Object.fromEntries(Array.from({ length }, (_, at) => [`key${at}`, at])));
const data = fc.record({ list, text, inner: fc.record({ list, members }) });

/** Each gives a mask that returns `whole`, what the model should end up with, and what it sees first. */
const WAYS = {
  data: (whole: any) => ({
    mask: defineMask({ ...about, output: v.object({ all: open(v.unknown()) }) }).run(() => ({
      all: whole,
    })),
    expected: { all: whole },
    shown: (result: any) => ({ all: result.data.all }),
  }),
  rendered: (whole: any) => {
    const all = `${whole.text}\n${JSON.stringify(whole.list)}`.replace(/^\s*/, "Text: ");
    const options = { ...about, output: v.object({}), render: () => all };
    return {
      mask: defineMask(options).run(() => ({})),
      expected: all,
      shown: (result: any) => result.texts[0],
    };
  },
  "third-party JSON": (whole: any) => {
    const { tool, env } = pinned(() => ({ content: [block(whole)] }), {}, { stateful: false });
    const mask = narrow(tool, { name: "read", version: "1.0.0" });
    return { mask, env, expected: whole, shown: (result: any) => JSON.parse(result.texts[0]) };
  },
};

test("the cut result and its parts give everything exactly once, with a store and without", async () => {
  const ways = fc.constantFrom(...Object.values<(whole: any) => any>(WAYS));
  let cut = 0;
  await fc.assert(
    fc.asyncProperty(
      data,
      ways,
      fc.integer({ min: 1500, max: 6000 }),
      fc.boolean(),
      async (whole, way, budget, stores) => {
        const { mask, env, expected, shown } = way(whole);
        const state = stores ? conversations() : undefined;
        const { call } = keyed(
          { masks: [mask], rest: readRest(), budget, state },
          { ...env, CONVERSATIONS: memoryStore() },
        );
        const first = await call("read");
        const id = idIn(first.text);
        const parts = id ? await readParts(call, id) : [];
        cut += Number(parts.length > 1);
        expect(rebuild(shown(first), parts)).toEqual(expected);
        expect(first.text.length).toBeLessThanOrEqual(budget);
        for (const part of parts)
          expect(part.text.length + part.note.length).toBeLessThanOrEqual(budget);
      },
    ),
    { seed: 16, numRuns: 150 },
  );
  expect(cut).toBeGreaterThan(75);
});

const rows = Array.from({ length: 200 }, (_, id) => ({ id, title: `Row ${id} says "hello"` }));
const page = { rows, next_cursor: "c200", has_more: false };
const lines = rows.map(({ title }) => title);

async function thirdParty(result: object, definition = {}) {
  const { tool, env } = pinned(() => result, definition, { stateful: false });
  const masks = [narrow(tool, { name: "read", version: "1.0.0" })];
  const worker = await served(masks, env, { rest: readRest(), budget: 2000 });
  return { ...worker, first: await worker.call("read") };
}

test.each([
  ["JSON", [block(page)], 'next_cursor: "c200"\nhas_more: false'],
  ["a block before", [block({ next_cursor: "c200" }), block(rows)], 'next_cursor: "c200"'],
  ["a first line", [block(["Next cursor: c200", ...lines].join("\n"))], "Next cursor: c200"],
  ["a last block", [block(lines.join("\n")), block("next_cursor: c200")], "next_cursor: c200"],
])("a cursor in %s comes after the last part, and no sooner", async (_, content, held) => {
  const { call, first } = await thirdParty({ content });
  const parts = await readParts(call, idIn(first.text)!);
  const seen = [first.text, ...parts.map((part) => part.text)].join("\n");
  expect(seen.match(/Row \d+/g)).toEqual(rows.map(({ id }) => `Row ${id}`));
  expect(
    seen +
      parts
        .slice(0, -1)
        .map(({ note }) => note)
        .join(),
  ).not.toContain("c200");
  expect(parts.at(-1)!.note).toContain(`The cut had held back:\n${held}`);
});

test("each form of a result offers its own rest, and dropped blocks are in it", async () => {
  const link = { type: "resource_link", uri: "file:///a", name: "a" };
  const content = [...lines.map(block), link];
  const { call, first } = await thirdParty(
    { content, structuredContent: { rows } },
    { outputSchema: { type: "object" } },
  );
  const { note, ...shown } = first.data;
  expect(rebuild(shown, await readParts(call, idIn(note)!))).toEqual({ rows });
  const rest = (await readParts(call, idIn(first.text)!)).map((part) => part.text).join("\n");
  expect(`${first.text}\n${rest}`.match(/Row \d+ .*/g)).toEqual(lines);
  expect(rest).toMatch(/^\[the result, from block \d+\]\nRow \d+ .*\nRow [^]*file:\/\/\/a/);
});

test("a search gives whole items, or lines with their neighbours, and says where they are", async () => {
  const json = await thirdParty({ content: [block(page)] });
  const id = idIn(json.first.text);
  expect((await json.call("read_rest", { id, search: 'ROW 150 says "h' })).texts[0]).toMatch(
    /^\[rows, from item 151, in part \d\]\n\{"id":150,[^\n]*\}$/,
  );
  const common = await json.call("read_rest", { id, search: "hello", part: 2 });
  expect(common.text).toMatch(/^\[rows, from item \d+, in part 2\][^]*More match, from part 2 on/);
  expect(common.text.length).toBeLessThanOrEqual(2000);
  expect(common.text).not.toContain("c200");
  expect((await json.call("read_rest", { id, search: ".*" })).texts[0]).toBe("No match.");
  expect((await json.call("read_rest", { id, part: 99 })).text).toMatch(/^The last part is \d\.$/);

  const plain = await thirdParty({ content: [block(lines.join("\n"))] });
  const found = await plain.call("read_rest", { id: idIn(plain.first.text), search: "row 150" });
  expect(found.texts[0]).toBe(
    `[the result, from line 150, in part 1]\n${lines.slice(149, 152).join("\n")}`,
  );
});

test("a rest that passes its limit says so, and gives no cursor", async () => {
  const all = Array.from({ length: 2500 }, (_, at) => `${at} `.padEnd(1000, "x"));
  const output = v.object({ all: v.array(v.string()), next_cursor: v.optional(v.string()) });
  const mask = defineMask({ ...about, output, budget: 900_000 }).run(() => ({
    all: [...all, ...all],
    next_cursor: "c1",
  }));
  const { call } = keyed(
    { masks: [mask], rest: readRest(), state: conversations() },
    { CONVERSATIONS: memoryStore() },
  );
  const parts = await readParts(call, idIn((await call("read")).data.note)!);
  expect(parts.map(({ note }) => note).at(-1)).toBe(
    "Part 3 of 3. The result goes on, but only 2000000 characters of its rest can be read. Ask read for less at a time.",
  );
  expect(parts.at(-1)!.text).toMatch(/x"$/);
});

test("a search finds text that the edge of a part runs through", async () => {
  const words = Array.from({ length: 1500 }, (_, at) => `w${at}x`);
  const { call, first } = await thirdParty({ content: [block(words.join(""))] });
  const id = idIn(first.text)!;
  const [one, two] = await readParts(call, id);
  const search = one!.text.slice(-6) + two!.text.split("\n")[1]!.slice(0, 6);
  expect((await call("read_rest", { id, search })).texts[0]).toMatch(
    RegExp(`^\\[the result, from line 1, in part 1\\]\\n…\\w+${search}\\w+…$`),
  );
});
