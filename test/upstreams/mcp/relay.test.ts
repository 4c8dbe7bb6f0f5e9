import { beforeAll, describe, expect, test, vi } from "vitest";
import { CLIENTS, connect } from "../../support/clients.ts";
import { text } from "./servers.ts";
import { useProxy } from "./setup.ts";

const world = useProxy();
const media = [
  { type: "image", data: "AAAA", mimeType: "image/png" },
  { type: "audio", data: "BBBB", mimeType: "audio/wav" },
  { type: "resource_link", uri: "https://example.com/a", name: "a" },
  { type: "resource", resource: { uri: "file:///b", text: "private" } },
];

describe.each(CLIENTS)("MCP upstreams, through the %s client", (version) => {
  let mcp: Awaited<ReturnType<typeof connect>>;
  beforeAll(async () => void (mcp = await connect(world.url, version)));
  const tool = (name: string) => mcp.tools.find((one: any) => one.name === name);

  test("listing shows pinned definitions and asks no upstream", async () => {
    const { tools } = await connect(world.url, version);
    expect(tools[0].description).toBe("As pinned.");
    expect(world.servers.seen).toEqual([]);
  });

  test("a tool that was left out, or an old name, is unknown", async () => {
    for (const name of ["login", "reply"])
      await expect(mcp.call(name)).rejects.toThrow("Unknown tool");
    expect(world.servers.seen).toEqual([]);
  });

  describe.each(["modern", "json", "sse"])("to a %s server", (name) => {
    test("a warm call is one request, with the upstream's key and all its content", async () => {
      await mcp.call(name);
      world.servers.reset();
      const content = [...text("é").content, ...media];
      expect((await mcp.call(name, { result: { content } })).content).toEqual(content);
      expect(world.servers.seen).toMatchObject([
        { method: "POST", headers: { authorization: "Bearer upstream-key" } },
      ]);
    });

    test("a reply over the cap is refused, and the next call works", async () => {
      expect((await mcp.call(name, { result: text("x".repeat(300_000)) })).text).toContain(
        "too large",
      );
      expect((await mcp.call(name)).text).toBe("done");
    });
  });

  test.each(["modern", "sse"])("progress from a %s server is passed along", async (name) => {
    const onprogress = vi.fn();
    await mcp.call(name, { waitMs: 100 }, { onprogress });
    expect(onprogress).toHaveBeenCalledWith(
      expect.objectContaining({ progress: 1, message: "half" }),
    );
  });

  test("blocks, _meta and icons go or stay as the mask says", async () => {
    const result = {
      content: [{ type: "text", text: "hi", _meta: { a: 1 } }, media[0]],
      _meta: { trace: 1 },
    };
    const plain = await mcp.call("modern", { result });
    expect(JSON.stringify([plain.content, plain._meta, tool("modern")])).not.toMatch(
      /"a"|trace|icons|"ui"/,
    );
    const kept = await mcp.call("text_only", { result });
    expect(kept).toMatchObject({ content: [result.content[0]], _meta: { trace: 1 } });
    expect(tool("text_only")).toMatchObject({ icons: [{}], _meta: { ui: 1 } });
  });

  test("a trimmed field is gone from both forms, and from outputSchema", async () => {
    const full = { title: "T", email: "private@example.com" };
    const result = { content: [...text(full).content, media[3]], structuredContent: full };
    const trimmed = await mcp.call("report_title", { result });
    expect([trimmed.data, trimmed.content]).toEqual([{ title: "T" }, text({ title: "T" }).content]);
    expect(Object.keys(tool("report_title").outputSchema.properties)).toEqual(["title", "note"]);
    expect((await mcp.call("report", { result })).data).toEqual(full);
  });

  test("a pick works on JSON in a text block, and keeps long integers and images", async () => {
    const content = [
      ...text('{"items":[{"title":9007199254740993,"email":"private"}],"token":"private"}').content,
      media[0],
    ];
    const result = await mcp.call("picked", { result: { content } });
    expect(result.content).toEqual([
      ...text({ items: [{ title: "9007199254740993" }] }).content,
      media[0],
    ]);
    expect((await mcp.call("picked", { result: text({ items: [], next: 2 }) })).text).toBe(
      '{"items":[],"next":2}',
    );
  });

  test.each([
    ["picked", text({ things: ["private"] })],
    ["picked", text({ items: ["private"] })],
    ["picked", text("private, and not JSON")],
    ["section", text("# Other\nprivate")],
    ["report", { ...text("private"), structuredContent: { title: "private" } }],
  ])("%s of an unexpected result is an error, never the result", async (name, result) => {
    const answer = await mcp.call(name, { result });
    expect(answer.isError).toBe(true);
    expect(JSON.stringify(answer)).not.toContain("private");
  });

  test("Markdown sections are picked, and a heading in a code block is no heading", async () => {
    const page =
      "## Code\n```\n## Page\nprivate\n```\n## page\nkept\n### Under\nkept too\n## Next\nprivate";
    expect((await mcp.call("section", { result: text(page) })).text).toBe(
      "## page\nkept\n### Under\nkept too",
    );
  });

  test("a section may be named by its start", async () => {
    const page = "# Page\na\n# Snapshot r2\nb";
    expect((await mcp.call("section", { result: text(page) })).text).toBe(page);
  });

  test("an upstream's error stays that error, without secrets or a schema complaint", async () => {
    const answer = await mcp.call("report", {
      result: { ...text("No page for upstream-key"), isError: true },
    });
    expect(answer).toMatchObject({ isError: true, text: "No page for [redacted]" });
  });

  test("long JSON in a text block is cut at items and stays JSON", async () => {
    const { content } = await mcp.call("modern", {
      result: text(Array.from({ length: 9000 }, (_, id) => ({ id }))),
    });
    expect(JSON.parse(content[0].text).length).toBeLessThan(9000);
    expect(content[1].text).toMatch(/the list has \d+ of 9000 items/);
  });

  test.each([
    ["breaks off", (response: any) => response.destroy()],
    ["ends early", (response: any) => response.end()],
  ])("a stream that %s is a quick error", async (_, finish) => {
    await mcp.call("sse");
    world.servers.reply((_request, response) => {
      response
        .writeHead(200, { "content-type": "text/event-stream" })
        .write(": hi\n\n", () => finish(response));
    });
    expect((await mcp.call("sse", {}, { timeout: 5000 })).text).toContain("could not be reached");
  });
});
