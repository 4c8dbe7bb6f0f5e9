import { beforeAll, describe, expect, test } from "vitest";
import { CLIENTS, connect } from "../support/clients.ts";
import { useFixture } from "./setup.ts";

const world = useFixture();

describe.each(CLIENTS)("arguments, through the %s client", (version) => {
  let mcp: Awaited<ReturnType<typeof connect>>;
  beforeAll(async () => void (mcp = await connect(world.url, version, { "x-tenant-id": "acme" })));

  const sent = async (args: unknown) => {
    const result = await mcp.call("search", args);
    expect(result.isError, result.text).toBeUndefined();
    return JSON.parse(world.api.seen.at(-1)!.body);
  };
  const refused = async (args: unknown, name = "search") => {
    const result = await mcp.call(name, args);
    expect(result.isError).toBe(true);
    expect(world.api.seen).toEqual([]);
    return result.text;
  };

  test("no arguments is the same as {}", async () => {
    expect(await sent(undefined)).toEqual({});
  });

  test("values sent as strings are repaired, at any depth", async () => {
    const args = { limit: "5", open: "true", tags: '["a","b"]', range: '{"from":"1"}' };
    expect(await sent(args)).toEqual({
      limit: 5,
      open: true,
      tags: ["a", "b"],
      range: { from: 1 },
    });
    expect(await sent({ text: 1001 })).toEqual({ text: "1001" });
  });

  test("a repaired value is still validated", async () => {
    expect(await refused({ limit: "51" })).toContain("limit: must be at most 50");
  });

  test("a string argument is never parsed, nor one with two readings", async () => {
    const args = { text: '{"a":1}', owner: "null", either: "5", extra: "[1]" };
    expect(await sent(args)).toEqual(args);
  });

  test.each([" ", "five", "0x10", "1e999", "9007199254740993"])(
    "%j is no number",
    async (limit) => {
      expect(await refused({ limit })).toContain("- limit:");
    },
  );

  test("null for an optional argument is left out, unless it is nullable", async () => {
    const args = { text: null, limit: null, range: { from: 1, to: null }, owner: null };
    expect(await sent(args)).toEqual({ range: { from: 1 }, owner: null });
  });

  test("unknown arguments are refused, with the names that exist", async () => {
    const text = await refused({ admin: true, range: { from: 1, until: 2 } });
    expect(text).toContain('unknown argument "admin". The arguments are: text, limit, open');
    expect(text).toContain('range: unknown argument "until". The arguments are: from, to.');
  });

  test("a system argument is in no schema and cannot be set by the model", async () => {
    const tool = mcp.tools.find(({ name }: any) => name === "whoami");
    expect(JSON.stringify(tool.inputSchema)).not.toContain("tenant");
    expect(await refused({ tenant: "globex" }, "whoami")).toContain('unknown argument "tenant"');
  });

  test("every problem is told at once, in the author's words, with an example", async () => {
    expect(await refused({ text: "a", limit: 1.5, open: "maybe", range: {}, tags: [{}] })).toBe(
      [
        "Fix these arguments and call again:",
        "- text: Give two letters or more.",
        "- limit: must be a whole number",
        "- open: must be boolean, not string",
        "- tags[0]: must be string, not object",
        "- range.from: required (number)",
        'Example: {"text":"red","limit":5}',
      ].join("\n"),
    );
  });

  test("an array is no object", async () => {
    expect(await refused({ range: [] })).toContain("range: must be an object, not an array");
  });

  test("an integer that JSON has rounded is refused", async () => {
    expect(await refused({ extra: { id: 2 ** 53 + 2 } })).toContain("extra.id: too large");
  });

  test("a tool that is not served is unknown", async () => {
    await expect(mcp.call("delete_all", {})).rejects.toThrow(/Unknown tool: delete_all.*search/);
    await expect(mcp.call("constructor", {})).rejects.toThrow(/Unknown tool/);
    expect(world.api.seen).toEqual([]);
  });

  test("the model sees a transform's input side, and run gets its output side", async () => {
    const tool = mcp.tools.find(({ name }: any) => name === "split");
    expect(tool.inputSchema.properties).toEqual({
      csv: { type: "string", description: "Names, with commas" },
    });
    expect((await mcp.call("split", { csv: "a,b,c" })).data).toEqual({ count: 3 });
  });
});
