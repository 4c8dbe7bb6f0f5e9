import { existsSync, globSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { listen, tempProject, toolmask, write } from "../project.ts";

vi.setConfig({ testTimeout: 180_000 });

const KEY = "k9Xq27LmZ04bTt81Vw";
const text = { type: "string" };
const tool = (name: string, properties: object = { query: text }, more = {}) => ({
  name,
  description: `Does ${name}.`,
  inputSchema: { type: "object", properties },
  ...more,
});
const RESULTS: Record<string, object> = {
  "tools/list": {
    tools: [
      tool("search"),
      tool("post_note", { text, api_key: text }, { description: undefined }),
      tool("2fa", {}, { description: `Opens the page for ${KEY}.` }),
      tool("drop_all"),
    ],
  },
  "tools/call": { content: [{ type: "text", text: `Found with ${KEY}` }] },
  "resources/list": { resources: [{ name: "Handbook", uri: "wiki://handbook" }] },
  "prompts/list": { prompts: [{ name: "summarise" }] },
};

/** A server that wants the key in a header or in its URL. */
function startWiki() {
  async function handle(request: any, response: any) {
    const { id, method, params }: any = await json(request);
    if (!`${request.headers.authorization}${request.url}`.includes(KEY))
      return response.writeHead(401).end();
    if (id === undefined) return response.writeHead(202).end();
    const capabilities = { tools: {}, resources: {}, prompts: {} };
    const result =
      method === "initialize"
        ? { ...params, capabilities, serverInfo: params.clientInfo }
        : RESULTS[method];
    if (!result) return response.writeHead(400).end();
    response
      .setHeader("content-type", "application/json")
      .end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  }
  return listen((request, response) => void handle(request, response));
}

function project(file: string, content: string) {
  const root = tempProject({ [file]: content });
  const run = (line: string) =>
    toolmask(root, ["import", file, ...line.split(" ").filter(Boolean)]);
  return { root, run, read: (path: string) => readFileSync(join(root, path), "utf8") };
}

test("servers that fail lose no others, and no key reaches the code or the terminal", async () => {
  const origin = await startWiki();
  const mcpServers = {
    wiki: {
      url: `${origin}/mcp`,
      headers: { Authorization: `Bearer ${KEY}` },
      excludeTools: ["drop_all"],
    },
    "Old Wiki": { url: `${origin}/mcp?key=${KEY}` },
    locked: { url: `${origin}/mcp` },
    crash: { command: "sh", args: ["-c", 'echo "bad key ${0#*=}" >&2', `--token=${KEY}`] },
    off: { command: "touch", args: ["started"], disabled: true },
  };
  const file = ".gemini/settings.json";
  const before = `// Ours\n${JSON.stringify({ theme: "dark", mcpServers }, null, 2)}`;
  const { root, run, read } = project(file, before);

  const listed = await run("");
  expect(listed.stdout).toMatch(
    /^wiki: 3 tools, \d+ tokens\n {2}wiki\.search +\d+ {2}Does search\.\n/,
  );
  expect(listed.stdout).toContain("Its resources are left out: Handbook.");
  expect(listed.stdout).toContain("Its prompts are left out: summarise.");
  expect(listed.stderr).toMatch(
    /locked is left out\..*401[^]*a valid key[^]*log-in in the browser/,
  );
  expect(listed.stderr).toMatch(/crash is left out\.[^]*bad key \[redacted\]/);
  expect(["started", "wrangler.toml"].filter((path) => existsSync(join(root, path)))).toEqual([]);

  const done = await run("--keep wiki,old-wiki.search --keep crash --write");
  expect(done.stdout, done.stderr).toMatch(/cost about \d+ tokens in place of \d+/);
  expect(done).toMatchObject({ code: 1, stdout: expect.stringContaining("finds 0 errors") });
  const { tools } = JSON.parse((await toolmask(root, ["list", "--json"])).stdout);
  expect(
    tools.map(({ name, inputSchema }: any) => [name, ...Object.keys(inputSchema.properties)]),
  ).toEqual([
    ["wiki_search", "query"],
    ["post_note", "text"],
    ["wiki_2fa"],
    ["old_wiki_search", "query"],
    ["read_rest", "id", "part", "search"],
  ]);
  expect(read("workers/tools.ts")).toContain('conversations(),\n  taint: { mode: "confirm" }');
  const called = await toolmask(root, ["call", "tools", "old_wiki_search", "{}"]);
  expect(called.stdout, called.stderr).toContain("Found with [redacted]");
  const pinned = await toolmask(root, ["pin", "--check"]);
  expect(pinned).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("prompts are left out: summarise"),
  });

  const [backup] = globSync(".toolmask/replaced/*/settings.json", { cwd: root });
  expect(read(backup!)).toBe(before);
  const after = JSON.parse(read(file).replace(/^\/\/ Ours/, ""));
  expect(Object.keys(after.mcpServers)).toEqual(["locked", "crash", "off", "tools"]);
  expect(read(".dev.vars")).toBe(`WIKI_TOKEN=${KEY}\nOLD_WIKI_URL=${origin}/mcp?key=${KEY}\n`);
  const committed = globSync("{*.*,{masks,workers,test}/**/*.ts}", { cwd: root }).map(read);
  expect(committed.length).toBeGreaterThan(10);
  expect(JSON.stringify([committed, listed, done, called])).not.toContain(KEY);
});

test("a second import adds tools, spares an edited file, and replaces Codex's tables", async () => {
  const table = (name: string) =>
    `[mcp_servers.${name}]\nurl = "${origin}/mcp"\n\n[mcp_servers.${name}.http_headers]\nAuthorization = "Bearer ${KEY}"\n`;
  const origin = await startWiki();
  const before = `# Ours\nmodel = "x"\n\n${table("wiki")}`;
  const { root, run, read } = project("config.toml", before);

  expect((await run("--keep wiki.serch")).stderr).toContain(
    'no tool "serch", so nothing was written',
  );
  expect((await run("--keep wiky")).stderr).toContain("The file has: wiki.");
  expect(await run("--operation x")).toMatchObject({ code: 2 });
  expect(existsSync(join(root, "wrangler.toml"))).toBe(false);

  const first = await run("--keep wiki.search");
  expect(first).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("[mcp_servers.tools]\ncommand = "),
  });
  expect([read("config.toml"), read("workers/tools.ts").includes("state")]).toEqual([
    before,
    false,
  ]);

  const upstream = read("masks/wiki/upstream.ts");
  write(root, { "masks/wiki/upstream.ts": `${upstream}// Mine\n` });
  expect((await run("--keep wiki.2fa")).stderr).toContain("masks/wiki/upstream.ts is your own");
  write(root, { "masks/wiki/upstream.ts": upstream });

  write(root, { "config.toml": before.replace("/mcp", "/other") });
  expect((await run("--keep wiki.2fa")).stderr).toContain("upstream.ts has other settings");
  write(root, { "config.toml": before });

  expect(await run("--keep wiki.drop_all --worker admin")).toMatchObject({ code: 0 });
  expect(read("masks/wiki/admin.ts")).toContain('keep: ["drop_all"]');
  expect(await run("--keep wiki.2fa --write")).toMatchObject({ code: 0 });
  expect(read("masks/wiki/tools.ts")).toContain('keep: ["search", "2fa"]');
  expect(read(".dev.vars")).toBe(`WIKI_TOKEN=${KEY}\n`);
  expect(read("config.toml")).toMatch(/^# Ours\nmodel = "x"\n+\[mcp_servers\.tools\]\ncommand = /);
  expect((await run("")).stderr).toContain("no MCP servers to import");
});

test("--write leaves the client with a Worker that it starts, and in time for its slowest tool", async () => {
  const wiki = { url: `${await startWiki()}/mcp`, headers: { Authorization: `Bearer ${KEY}` } };
  const file = ".gemini/settings.json";
  const settings = (tools?: object) =>
    JSON.stringify({
      mcp: { allowed: tools ? ["wiki", "tools"] : ["wiki"] },
      mcpServers: { wiki: { ...wiki, timeout: 900_000 }, tools },
    });
  const entry = (folder: string) => ({
    command: "node",
    args: [
      "toolmask.js",
      "stdio",
      "tools",
      "--config",
      join(folder, "wrangler.toml"),
      "-H",
      "a: b",
    ],
  });
  const { root, run, read } = project(file, settings());
  expect((await run("--keep wiki.search --worker My_Tools")).stderr).toContain(
    "cannot name a Worker",
  );
  for (const [tools, message] of [
    [wiki, "another server named tools"],
    [entry("/elsewhere"), "does not lead to this folder's Worker"],
    [{ url: "https://example.com/mcp", headers: { a: "${TOOLMASK_KEY}" } }, "does not lead"],
    [{ ...entry(root), disabled: true }, "tools turned off"],
  ] as const) {
    write(root, { [file]: settings(tools) });
    expect((await run("--keep wiki.search --write")).stderr).toContain(message);
    expect(read(file)).toBe(settings(tools));
  }
  expect(existsSync(join(root, "wrangler.toml"))).toBe(false);

  write(root, { [file]: settings() });
  expect(await run("--keep wiki.search --write")).toMatchObject({ code: 0 });
  expect(JSON.parse(read(file)).mcp.allowed).toEqual(["wiki", "tools"]);

  write(root, { [file]: settings(entry(root)) });
  expect(await run("--keep wiki.search --write")).toMatchObject({ code: 0 });
  expect(JSON.parse(read(file))).toEqual({
    mcp: { allowed: ["wiki", "tools"] },
    mcpServers: { tools: { ...entry(root), timeout: 910_000 } },
  });
  expect(read(".toolmask/.gitignore")).toBe("*\n");
});

test("an import that cannot write a file can be run again", async () => {
  const wiki = { url: `${await startWiki()}/mcp?key=${KEY}` };
  const { root, run } = project(".mcp.json", JSON.stringify({ mcpServers: { wiki, old: wiki } }));
  write(root, { "wrangler.toml": 'compatibility_date = "2026-12-01"\n', test: "" });
  const line = "--keep wiki.search,old.search";
  expect(await run(line)).toMatchObject({ code: 1, stderr: expect.stringContaining("mkdir") });
  rmSync(join(root, "test"));
  expect(await run(line)).toMatchObject({ code: 0, stdout: expect.stringContaining("0 errors") });
});
