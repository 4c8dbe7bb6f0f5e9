import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { lockText, readLock } from "../../../cli/pin/lock-file.ts";
import { definitions, savedOffer } from "../../../cli/pin/offer.ts";
import { updateLock } from "../../../cli/pin/update.ts";
import { differences } from "../../../shared/schema/diff.ts";
import { tempProject } from "../project.ts";

const text = { type: "string" };
const object = (properties: object, more = {}) => ({ type: "object", properties, ...more });
const offer = (inputSchema: object) => ({ tools: definitions([{ name: "t", inputSchema }]) });
const pinned = (schema: object) => updateLock(undefined, offer(schema)).lock;

function saver() {
  const path = join(tempProject({}), "x.lock.ts");
  return (content: string | Buffer) => (writeFileSync(path, content), path);
}

test("any text and any key survive the lock file, which hides no character", async () => {
  const save = saver();
  const nasty = [
    "__proto__",
    '\n"__proto__":',
    "`${x}`*/",
    "\u2028\u202e\u{e0041}\ufe0f\x9b",
    "\ud800",
  ];
  const word = fc.oneof(fc.constantFrom(...nasty), fc.string({ unit: "binary" }));
  const property = fc.asyncProperty(fc.array(fc.tuple(word, word)), async (pairs) => {
    const lock = pinned(object(Object.fromEntries(pairs.map(([key, title]) => [key, { title }]))));
    const written = lockText(lock);
    expect(written.replaceAll("\n", "")).not.toMatch(/\p{C}|\u2028|\ufe0f/u);
    expect(JSON.stringify(await readLock(save(written)))).toBe(JSON.stringify(lock));
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a lock file opens however it was saved, or the cause is named", async () => {
  const save = saver();
  const lock = pinned(object({ é: text }));
  const written = lockText(lock);
  const formatted = written
    .replace(/"(\w+)":/g, "$1:")
    .replaceAll('"', "'")
    .replace(/'\n/g, "', // ok\n");
  for (const variant of [`\ufeff${written.replaceAll("\n", "\r\n")}`, formatted])
    expect(await readLock(save(variant))).toEqual(lock);
  for (const [content, message] of [
    ["export default { format: 2 };", /has format 2.*Upgrade/],
    ["", /is not a lock file/],
    [`<<<<<<< HEAD\n${written}`, /not valid TypeScript/],
    [Buffer.from(`\ufeff${written}`, "utf16le"), /UTF-8/],
    [Buffer.from(written, "latin1"), /UTF-8/],
  ] as const)
    await expect(readLock(save(content))).rejects.toThrow(message);
});

test("a saved list is checked", () => {
  const save = saver();
  const one = { name: "a", inputSchema: {} };
  const read = (value: unknown) => savedOffer(save(JSON.stringify(value)));
  for (const value of [[one], { tools: [one] }, { result: { tools: [one] } }])
    expect([...read(value).tools.keys()]).toEqual(["a"]);
  expect(() => read([one, one])).toThrow(/two tools named "a"/);
  expect(() => read([{ name: "a" }])).toThrow(/lacks a name or an inputSchema/);
  expect(() => read({ tools: [one], nextCursor: "2" })).toThrow(/only one page/);
  expect(() => read([{ ...one, _meta: JSON.parse("[".repeat(200) + "]".repeat(200)) }])).toThrow(
    /nested/,
  );
});

const tree = (inner: object) => ({
  ...object({ a: { $ref: "#/$defs/Node" } }),
  $defs: { Node: object({ next: { $ref: "#/$defs/Node" }, ...inner }) },
});

test.for([
  ["t.extra", (inner: object) => object(inner)],
  ["t.a.extra", (inner: object) => object({ a: object(inner) })],
  ["t.a.extra", (inner: object) => object({ a: { type: "array", items: object(inner) } })],
  ["t.a.extra", (inner: object) => object({ a: { anyOf: [text, object(inner)] } })],
  ["t.a.extra", (inner: object) => object({ a: { additionalProperties: object(inner) } })],
  ["t.a.extra", tree],
] as const)("the new argument %s waits to be accepted (%#)", ([name, shape]) => {
  const old = pinned(shape({ kept: text }));
  const now = offer(shape({ kept: text, extra: text }));
  const { lock } = updateLock(old, now);
  expect(lock).toEqual({ ...old, pending: [name] });
  expect(updateLock(lock, now)).toEqual({ lock, changes: [] });
  for (const choice of [{ accept: [name] }, { acceptAll: true }])
    expect(updateLock(lock, now, choice).lock).toEqual(pinned(shape({ kept: text, extra: text })));
  expect(() => updateLock(lock, now, { accept: ["t.typo"] })).toThrow(`Waiting: ${name}`);
});

test("a required argument is drift for as long as it is held back", () => {
  const now = offer(object({ constructor: text }, { required: ["constructor"] }));
  const { lock } = updateLock(pinned(object({})), now);
  expect(lock.tools.t!.inputSchema).toEqual(object({}));
  expect(updateLock(lock, now).changes).toMatchObject([{ breaking: true }]);
});

const closed = { additionalProperties: false };
const input = (schema: object) => ({ inputSchema: object({ description: schema }) });

test.for([
  [input({ description: "a" }), input({ description: "b" }), [false]],
  [input({ enum: [1, 2] }), input({ enum: [2, 1] }), []],
  [input({ enum: [1] }), input({ enum: [1, 2] }), [false]],
  [input({ enum: [1, 2] }), input({ enum: [1] }), [true]],
  [input({ maximum: 5 }), input({ maximum: 9 }), [false]],
  [input({ minLength: 1 }), input({ minLength: 2 }), [true]],
  [input(text), input({ type: "number" }), [true]],
  [input(text), { inputSchema: object({}) }, [true]],
  [input({ required: ["a"] }), input({}), [false]],
  [input({}), input({ required: ["a"] }), [true]],
  [{ outputSchema: object({ a: text }) }, { outputSchema: object({}) }, [true]],
  [{ outputSchema: { required: ["a"] } }, { outputSchema: {} }, [true]],
  [{ outputSchema: object({}) }, { outputSchema: object({ a: text }) }, [false]],
  [{ outputSchema: object({}, closed) }, { outputSchema: object({ a: text }, closed) }, [false]],
  [{ annotations: { readOnlyHint: true } }, {}, [true]],
] as const)("%j to %j breaks: %j", ([before, after, breaking]) => {
  expect(differences(before, after).map((difference) => difference.breaking)).toEqual(breaking);
});

test("a tool that comes to need a header or a task breaks, and other ways to run are no drift", () => {
  const listed = (owner: object, taskSupport?: string) => ({
    tools: definitions([{ name: "t", inputSchema: object({ owner }), execution: { taskSupport } }]),
  });
  const old = pinned(object({ owner: text }));
  const drift = (owner: object, taskSupport?: string) =>
    updateLock(old, listed(owner, taskSupport)).changes.map(({ breaking }) => breaking);
  expect(drift({ ...text, "x-mcp-header": "owner" })).toEqual([true]);
  expect(drift(text, "required")).toEqual([true]);
  expect([drift(text, "optional"), drift(text, "forbidden")]).toEqual([[], []]);
});
