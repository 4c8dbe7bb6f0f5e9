import { beforeAll, describe, expect, test, vi } from "vitest";
import { CLIENTS, connect } from "../support/clients.ts";
import { useFixture } from "./setup.ts";

const world = useFixture();
const rows = (count: number) =>
  Array.from({ length: count }, (_, id) => ({ id, text: `row ${id}`, internal: "hidden" }));

describe.each(CLIENTS)("results, through the %s client", (version) => {
  let mcp: Awaited<ReturnType<typeof connect>>;
  beforeAll(async () => void (mcp = await connect(world.url, version, { "x-tenant-id": "acme" })));
  const listing = (name: string, found: unknown[]) => {
    world.api.reply(() => ({ title: "All", rows: found, password: "hidden" }));
    return mcp.call(name);
  };

  test("output is an allow-list, and both forms say the same", async () => {
    const { data, text } = await listing("list", rows(1));
    expect(data).toEqual({ title: "All", rows: [{ id: 0, text: "row 0" }] });
    expect(JSON.parse(text)).toEqual(data);
  });

  test("a note stands in both forms", async () => {
    const { data, text } = await listing("list", []);
    expect(data.note).toBe("No matches: widen the range.");
    expect(JSON.parse(text)).toEqual(data);
  });

  test("rendered text has no structuredContent unless the mask asks", async () => {
    const plain = await listing("list_table", [{ id: 1, text: "a|b\nc" }]);
    expect(plain.text).toBe("|id|text|\n|-|-|\n|1|a\\|b\\nc|");
    expect(plain.data).toBeUndefined();
    expect(mcp.tools.find(({ name }: any) => name === "list_table").outputSchema).toBeUndefined();
    const both = await listing("list_both", []);
    expect(both.text).toBe("(no rows)\nNo matches: widen the range.");
    expect(both.data.note).toBe("No matches: widen the range.");
  });

  test("media passes whole, with no structuredContent", async () => {
    const { content, data } = await mcp.call("picture");
    expect(content).toEqual([{ type: "image", data: "AAAA".repeat(1000), mimeType: "image/png" }]);
    expect(data).toBeUndefined();
  });

  test("a long list is cut at items, and says what was cut and how to get the rest", async () => {
    const { data, text } = await listing("list", rows(500));
    expect(text.length).toBeLessThanOrEqual(2000);
    expect(data.rows.length).toBeGreaterThan(50);
    expect(data.rows).toEqual(rows(data.rows.length).map(({ id, text }) => ({ id, text })));
    expect(data.note).toBe(
      `Cut to fit: rows has ${data.rows.length} of 500 items. Pass a later page.`,
    );
    expect(JSON.parse(text)).toEqual(data);
  });

  test("long text is cut at lines", async () => {
    const { data } = await listing("list", [{ id: 1, text: "a whole line\n".repeat(999) + "end" }]);
    expect(data.rows[0].text).toMatch(/^(a whole line\n)+a whole line$/);
    expect(data.note).toMatch(/rows\[0\]\.text has \d+ of 1000 lines/);
  });

  test("a long table is cut at rows", async () => {
    const { text } = await listing("list_table", rows(500));
    expect(text.length).toBeLessThanOrEqual(2000);
    expect(text).toMatch(/\|(\d+)\|row \1\|\nCut to fit: the text has \d+ of 502 lines/);
  });

  test("an output that breaks its schema is an error that shows none of it", async () => {
    const { isError, text } = await listing("list", [{ id: "classified" }]);
    expect(isError).toBe(true);
    expect(text).not.toContain("classified");
  });

  test("a thrown message goes to the log, under the ref that the model gets", async () => {
    const { text } = await mcp.call("crash", { word: "aardvark" });
    const ref = /^This tool failed unexpectedly.* \(ref (\w{8})\)$/.exec(text)![1]!;
    await vi.waitFor(() => expect(world.workers.logs.join()).toContain(ref), 5000);
    const line = world.workers.logs.find((one) => one.includes(ref))!;
    expect(JSON.parse(line)).toMatchObject({ mask: "crash", outcome: "internal" });
    expect(line).toContain("secret_table has no row [redacted]");
  });

  test.each([
    [404, {}, "No item 7."],
    [503, {}, "It is down."],
    [200, { ok: false, error: "archived" }, "It is archived."],
    [409, {}, "This conflicts with the current state."],
  ])("status %i gives the most specific prompt", async (status, body, prompt) => {
    world.api.reply((_, response) => ((response.statusCode = status), body));
    expect((await mcp.call("prompted", { id: "7" })).text.slice(0, prompt.length)).toBe(prompt);
  });

  test("a failure after a write says that the write stands", async () => {
    const { text } = await mcp.call("write_then_ask");
    expect(text).toMatch(/^The second step failed. The change may have taken effect/);
  });
});
