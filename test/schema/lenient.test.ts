import { defineMask, lenient, open } from "toolmask";
import * as v from "valibot";
import { expect, expectTypeOf, test } from "vitest";

const Ticket = lenient(
  v.object({
    id: v.string(),
    votes: v.number(),
    agent: v.object({ name: v.string() }),
    tags: v.array(v.object({ name: v.string() })),
  }),
);

test.for([
  [{}, {}],
  [{ id: null, tags: null, agent: { name: null } }, undefined],
  [
    { id: 7, votes: "many" },
    { id: "7", votes: "many" },
  ],
  [{ id: ["a", 1] }, { id: "a, 1" }],
  [{ tags: { name: "vip", owner: "x" } }, { tags: [{ name: "vip" }] }],
  [{ agent: [{ name: "Ana", email: "x" }] }, { agent: { name: "Ana" } }],
  [
    { agent: [], tags: [null] },
    { agent: null, tags: [null] },
  ],
  [
    { id: { email: "x" }, agent: "x" },
    { id: "(not as described)", agent: "(not as described)" },
  ],
])("%j is read, and reads the same again", ([given, expected = given]) => {
  expect(v.parse(Ticket, given)).toEqual(expected);
  expect(v.parse(Ticket, expected)).toEqual(expected);
});

test("an open shape inside it must still be marked", () => {
  const mask = (extra: v.GenericSchema) => () =>
    defineMask({
      name: "get_it",
      version: "1.0.0",
      description: "Gets it.",
      input: v.object({}),
      output: lenient(v.object({ inner: v.object({ extra }) })),
    });
  expect(mask(v.unknown())).toThrow("open shape");
  expect(mask(open(v.unknown()))).not.toThrow();
});

test("the type shows what may arrive", () => {
  expectTypeOf(v.parse(Ticket, {}).votes).toEqualTypeOf<number | string | null | undefined>();
});
