import { callMask, combine, defineMask, guard, narrow, systemArg } from "toolmask";
import * as v from "valibot";
import { expect, test } from "vitest";
import { block, pinned } from "../support/in-process.ts";

const about = { version: "1.0.0", description: "For tests." };
const properties = {
  id: { type: "integer" },
  state: { enum: ["open", "closed"] },
  filter: { $ref: "#/$defs/filter" },
  files: { anyOf: [{ type: "array", items: { type: "string" } }, { type: "null" }] },
  price: { type: "number" },
  path: { type: "string", default: "/" },
};
const filter = {
  type: "object",
  properties: {
    tenant: { type: "string" },
    q: { type: "string" },
    and: { type: "array", items: { $ref: "#/$defs/filter" } },
  },
};
const server = pinned((args) => ({ content: [block(args)] }), {
  inputSchema: { type: "object", properties, $defs: { filter } },
});
const system = { user: systemArg({ header: "x-user-id" }) };
const narrowed = (specs: object) => narrow(server.tool, { arguments: specs as never }, { system });
const sent = async (specs: object, args: Record<string, unknown>) => {
  const { content } = await callMask(narrowed(specs), args, {
    env: server.env,
    headers: { "x-user-id": "7" },
  });
  return JSON.parse((content[0] as any).text);
};

test.each([{ equals: { system: "user" } }, { oneOf: ["7"] }])(
  "%j matches an integer",
  async (rule) => {
    expect(await sent({ id: { guard: rule } }, { id: 7 })).toEqual({ id: 7 });
    await expect(sent({ id: { guard: rule } }, { id: 8 })).rejects.toMatchObject({
      kind: "refused",
    });
  },
);

test("a guard reads the items of a nullable list, and a decimal in any spelling", async () => {
  const specs = { files: { guard: { inside: "/a" } }, price: { guard: { oneOf: ["1.50"] } } };
  expect(await sent(specs, { files: ["/a/b"], price: 1.5 })).toEqual({
    files: ["/a/b"],
    price: 1.5,
  });
  await expect(sent(specs, { files: ["/b"] })).rejects.toMatchObject({ kind: "refused" });
});

test("a header fills an integer", async () => {
  expect(await sent({ id: { system: "user" } }, {})).toEqual({ id: 7 });
});

test.each([
  [
    { state: { guard: { oneOf: ["opened"] } } },
    '"opened" in `oneOf` of the guard on "state" is no value',
  ],
  [{ id: { guard: { oneOf: ["seven"] } } }, '"seven" in `oneOf`'],
  [{ id: { guard: { oneOf: [7.5] } } }, "7.5 in `oneOf`"],
  [{ state: { guard: { pattern: "merged" } } }, "no value of the argument passes"],
  [{ state: { guard: { oneOf: [] } } }, "must not be empty"],
  [{ path: { guard: { origins: [] } } }, "must not be empty"],
  [{ filter: { guard: { pattern: "a" } } }, "Name one of its members"],
])("a guard that no value could pass fails at construction: %j", (specs, message) => {
  expect(() => narrowed(specs)).toThrow(message);
});

test("so does one of a mask in code, unless a transform makes its values", () => {
  const make = (state: any) =>
    defineMask({
      ...about,
      name: "m",
      input: v.object({ state }),
      output: v.object({}),
      guards: [guard("state", { oneOf: ["open"] })],
    });
  expect(() => make(v.picklist(["OPEN"]))).toThrow('"open" in `oneOf`');
  expect(() => make(v.pipe(v.picklist(["OPEN"]), v.toLowerCase()))).not.toThrow();
});

test("a guard holds for the base's default too", async () => {
  const specs = { path: { guard: { inside: "/docs" } } };
  await expect(sent(specs, {})).rejects.toThrow("path: required");
  const own = { path: { guard: { inside: { system: "user" } } } };
  await expect(sent(own, {})).rejects.toThrow('path must be a path inside "7"');
  expect(await sent(specs, { path: "/docs/a" })).toEqual({ path: "/docs/a" });
});

test("a fixed member cannot be set further down a recursive schema", async () => {
  const specs = { "filter.tenant": { fixed: "acme" } };
  expect(await sent(specs, { filter: { q: "a" } })).toEqual({ filter: { q: "a", tenant: "acme" } });
  await expect(sent(specs, { filter: { and: [{ tenant: "globex" }] } })).rejects.toThrow(
    'unknown argument "tenant"',
  );
  expect((await sent(specs, { filter: { and: [{ q: "a" }] } })).filter.and).toEqual([
    { q: "a", tenant: "acme" },
  ]);
  await expect(sent(specs, { filter: { and: [{ and: [] }] } })).rejects.toThrow(
    'unknown argument "and"',
  );
});

test("a step does not run without the item that it is about", async () => {
  const find = defineMask({
    ...about,
    name: "find",
    input: v.object({}),
    output: v.object({ ids: v.array(v.number()) }),
  }).run(() => ({ ids: [] }));
  const steps = [
    { name: "find", mask: "find" },
    { name: "list", mask: "list", arguments: { id: { from: "find.ids.0" } } },
  ];
  const mask = combine({ name: "m", description: "D.", steps }, { find, list: narrowed({}) });
  await expect(callMask(mask, {}, { env: server.env })).rejects.toThrow(
    "find found too few items, so list was not run",
  );
});
