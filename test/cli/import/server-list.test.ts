import { join } from "node:path";
import { expect, test } from "vitest";
import { namedSecrets } from "../../../cli/bridge/named-secrets.ts";
import { explain } from "../../../cli/explain.ts";
import { addressOf } from "../../../cli/import/servers/address.ts";
import { parseKeep, withSlugs } from "../../../cli/import/servers/choose.ts";
import { allows, checkedEntry, waysTo } from "../../../cli/import/servers/entry.ts";
import { sendsOut } from "../../../cli/import/servers/labels.ts";
import { isServerList, readServerList } from "../../../cli/import/servers/server-list.ts";
import { env, secret } from "../../../shared/index.ts";
import { tempProject } from "../project.ts";

const json = JSON.stringify;
const KEY = "k9Xq27LmZ04bTt81Vw";
const URL = "https://mcp.example.com/mcp";

/** How the file's server `a` would be reached, the best way first. */
function read(file: string, text: string, values = {}, more = {}) {
  const root = tempProject({ [file]: text, ...more });
  expect(isServerList(join(root, file))).toBe(true);
  const list = readServerList(join(root, file), { project: root });
  const entry = checkedEntry(list.servers.find(({ name }) => name === "a")!.entry);
  const ways = waysTo(entry, list, values).map((way) => addressOf("a", way, root, {}));
  return { root, list, entry, ways, ...ways[0]! };
}

const claude = (a: object, values = {}) => read(".mcp.json", json({ mcpServers: { a } }), values);

test("Claude Code's variables are filled in, with their defaults", () => {
  const a = {
    url: "${A_BASE:-https://a.example.com}/mcp",
    headers: { Authorization: "Bearer ${A_PAT}" },
  };
  const { options, moved, list } = claude(a, { A_PAT: "abcd" });
  expect(list.client).toBe("claude-code");
  expect(options).toMatchObject({ url: env("A_URL"), auth: { values: [secret("A_PAT")] } });
  expect(moved).toEqual({ A_URL: "https://a.example.com/mcp", A_PAT: "abcd" });
  expect(() => claude(a)).toThrow("It needs A_PAT");
});

test("Claude Code's own file gives the user's servers and those of one project", () => {
  const one = { command: "one" };
  const root = tempProject({});
  const projects = {
    [root]: { mcpServers: { b: { command: "own" } }, disabledMcpServers: ["c"] },
    "/other": { mcpServers: { d: one } },
  };
  const home = tempProject({ ".claude.json": json({ mcpServers: { b: one, c: one }, projects }) });
  expect(readServerList(join(home, ".claude.json"), { project: join(root, "src") })).toMatchObject({
    servers: [
      {
        name: "b",
        entry: { command: "own" },
        list: ["projects", root, "mcpServers"],
        disabled: false,
      },
      { name: "c", disabled: true },
    ],
    elsewhere: ["/other"],
  });
});

test("VS Code's inputs, envFile and folder, in a file with comments, a BOM and CRLF", () => {
  const text = `\uFEFF{ // Ours\r
    "inputs": [{ "id": "pin", "password": true }, { "id": "a-zone", "default": "eu" }],\r
    "servers": { "a": { "command": "\${workspaceFolder}/bin/a", "args": ["\${workspaceFolder}\${/}docs"],
      "envFile": "\${workspaceFolder}/.env.a", "env": { "P": "\${input:pin}", "Z": "\${input:a-zone}", "N": 3, "X": null, }, } } }`;
  const { root, options, moved, list } = read(
    ".vscode/mcp.json",
    text,
    { PIN: "blue" },
    { ".env.a": "MODE=quick\n" },
  );
  expect(list.client).toBe("vscode");
  expect(options.stdio).toEqual({
    command: "./bin/a",
    args: [env("A_PATH")],
    env: { MODE: env("A_MODE"), P: secret("PIN"), Z: env("A_ZONE"), N: "3" },
  });
  expect(moved).toEqual({ A_PATH: join(root, "docs"), A_MODE: "quick", PIN: "blue", A_ZONE: "eu" });
});

test("a project's file starts its servers in that project", () => {
  const root = tempProject({
    "app/.cursor/mcp.json": json({ mcpServers: { a: { command: "npx -y 'a b' ${env:A_X}" } } }),
  });
  const list = readServerList(join(root, "app/.cursor/mcp.json"));
  const [way] = waysTo(checkedEntry(list.servers[0]!.entry), list, { A_X: "x" });
  expect(addressOf("a", way!, root, {}).options.stdio).toEqual({
    command: "npx",
    args: ["-y", "a b", env("A_X")],
    cwd: "app",
  });
});

test("Codex's tables, in which nothing is a variable", () => {
  const toml = `model = "x"
    [mcp_servers.a]
    url = "${URL}"
    bearer_token_env_var = "A_T"
    http_headers = { "X-Team" = "shop" }
    env_http_headers = { "X-Api-Key" = "A_K", "X-Unset" = "A_U" }
    enabled_tools = ["x", "y"]
    disabled_tools = ["y"]
    [mcp_servers.b]
    command = "b"
    enabled = false`;
  const { options, entry, list } = read("config.toml", toml, { A_T: "t123", A_K: "k123" });
  expect(options).toMatchObject({ url: URL, auth: { values: [secret("A_T")] } });
  expect(options.headers).toEqual({ "x-team": "shop", "x-api-key": secret("A_K") });
  expect(["x", "y", "z"].filter((tool) => allows(entry, tool))).toEqual(["x"]);
  expect(list.servers.map(({ disabled }) => disabled)).toEqual([false, true]);
  const shell = '[mcp_servers.a]\ncommand = "sh"\nargs = ["-c", "a ${A_B}"]\nenv_vars = ["A_B"]';
  expect(read("config.toml", shell, { A_B: "b" }).moved).toEqual({
    A_ARGUMENT: "a ${A_B}",
    A_B: "b",
  });
});

test("Gemini's $NAME, httpUrl and lists of servers", () => {
  const a = { httpUrl: URL, headers: { "X-Key": "$A_K", "X-Pass": "pa$word" } };
  const text = json({ mcp: { excluded: ["b"] }, mcpServers: { a, b: a } });
  const { moved, list } = read(".gemini/settings.json", text, { A_K: "k123" });
  expect(moved).toEqual({ A_K: "k123", A_X_PASS: "pa$word" });
  expect(list.servers.map(({ disabled }) => disabled)).toEqual([false, true]);
});

test("mcp-remote is skipped where a Worker can do its job, and else kept", () => {
  const args = ["-y", "mcp-remote@latest", URL, "--header", "Authorization:${A_AUTH}"];
  const a = { command: "npx", args, env: { A_AUTH: `Bearer ${KEY}` } };
  for (const file of ["claude_desktop_config.json", ".cursor/mcp.json"]) {
    const { options, moved, ways } = read(file, json({ mcpServers: { a } }));
    expect([options.url, moved]).toEqual([URL, { A_TOKEN: KEY }]);
    expect(ways[1]!.options.stdio!.command).toBe("npx");
  }
  expect(claude({ ...a, args: [...args, "--ignore-tool", "delete*"] }).ways).toHaveLength(1);
});

test.for([
  [["--api-key", "letmein"], "secret"],
  [["--token=letmein"], "secret"],
  [["-e", "DB_PASSWORD=letmein"], "secret"],
  [["postgresql://app:letmein@db/shop"], "secret"],
  [["--header", "X-Api-Key: letmein"], "secret"],
  [["--config", '{"apiKey":"letmein"}'], "secret"],
  [["-c", "a --password letmein"], "secret"],
  [["Server=db;Password=letmein;"], "secret"],
  [[`https://a.example.com/s/${KEY}/mcp`], "secret"],
  [["https://a.example.com/mcp?apiKey=letmein"], "secret"],
  [[`ghp_${KEY}`], "secret"],
  [["0a1b2c3d-1111-4222-8333-abcdefabcdef"], "secret"],
  [["--password", "1234"], "secret"],
  [["--tenant-id", "0a1b2c3d-1111-4222-8333-abcdefabcdef"], "variable"],
  [["--password-prod", "letmein"], "variable"],
  [["-e", "DB_PASSWORD_PROD=let-me-in"], "variable"],
  [["--apiKeyStaging=let-me-in"], "variable"],
  [["--token-url", "https://a.example.com/token"], undefined],
  [["--key-file=/etc/ssl/client.pem"], undefined],
  [["--project-key", "SHOP"], undefined],
  [["-p", "letmein"], "variable"],
  [["hunter2"], "variable"],
  [["-u", "app:letmein"], "variable"],
  [["S3cret!"], "variable"],
  [["-y", "@modelcontextprotocol/server-filesystem"], undefined],
  [["@upstash/context7-mcp@1.0.14"], undefined],
  [["ghcr.io/github/github-mcp-server"], undefined],
  [["-e", "GITHUB_PERSONAL_ACCESS_TOKEN"], undefined],
  [["--no-auth", "--read-only"], undefined],
  [["--key", "/etc/ssl/client.pem"], undefined],
  [["C:\\Users\\Zoë\\My Notes"], undefined],
  [["/srv/café".normalize("NFD")], undefined],
  [["--max-tokens", "4096"], undefined],
] as const)("the last of %j is kept as: %s", ([args, kind]) => {
  const { options, moved } = claude({ command: "a", args });
  expect(options.stdio!.args!.at(-1)).toEqual(
    kind ? expect.objectContaining({ kind }) : args.at(-1),
  );
  expect(Object.values(moved)).toEqual(kind ? [args.at(-1)] : []);
});

test("a variable whose name only suggests a secret stays out of the code", () => {
  const { options } = claude({
    command: "a",
    env: { DB_PASSWORD_PROD: "let-me-in", MODE: "quick" },
  });
  expect(options.stdio!.env).toEqual({
    DB_PASSWORD_PROD: env("A_DB_PASSWORD_PROD"),
    MODE: "quick",
  });
});

test("the key inside an argument is known by itself, and other settings are not", () => {
  const line = "MODE=quick API_KEY=one run --token two --header=Authorization: Bearer three";
  expect(namedSecrets(line)).toEqual(["one", "two", "three"]);
});

test("a password in a URL becomes a header, and a name in use is not taken", () => {
  const { options, moved } = claude({ url: "https://app:p%40ss@mcp.example.com/mcp" });
  expect([options.url, moved]).toEqual([URL, { A_AUTHORIZATION: `Basic ${btoa("app:p@ss")}` }]);
  const program = { command: "a", args: [], env: { KEY: { value: "newer" } }, cwd: "." };
  expect(addressOf("a", program, ".", { A_KEY: "older" }).moved).toEqual({ A_KEY_2: "newer" });
});

test.for([
  ["config.toml", `[mcp_servers.a]\nkey = ${KEY}`, "not valid TOML: see line 2"],
  ["mcp.json", `{ "mcpServers": { "a": { "key": ${KEY} } } }`, "not valid JSON"],
  [
    "mcp.json",
    json({ mcpServers: { a: { command: "a", args: KEY } } }),
    "Its args must be a list.",
  ],
  [
    "mcp.json",
    json({ mcpServers: { a: { command: "a", env: [KEY] } } }),
    "Its env must be an object.",
  ],
  ["mcp.json", json({ mcpServers: { a: { command: `KEY=${KEY} a` } } }), "a program alone"],
  ["mcp.json", json({ mcpServers: { a: { url: `ws://a/${KEY}` } } }), "must start with http"],
  ["mcp.json", json({ a: { url: "${command:pick}" } }), "Only the editor"],
  ["mcp.json", json({ servers: { a: { command: "a", sandboxEnabled: true } } }), "sandbox"],
] as const)("a fault in %s is named, and no value with it (%#)", async ([file, text, message]) => {
  const said = await Promise.resolve()
    .then(() => read(file, text))
    .catch(explain);
  expect(said).toContain(message);
  expect(said).not.toContain(KEY);
});

test("Gemini CLI's empty list of allowed servers turns none off", () => {
  const text = json({ mcp: { allowed: [] }, mcpServers: { a: { command: "a" } } });
  expect(read(".gemini/settings.json", text).list.servers).toMatchObject([{ disabled: false }]);
});

test("an OpenAPI description is no list of servers", () => {
  const api = json({ openapi: "3.1.0", servers: [], paths: { "/mcpServers": { command: 1 } } });
  expect(isServerList(join(tempProject({ "mcp.json": api }), "mcp.json"))).toBe(false);
});

test("--keep reads names with dots, and each server gets a folder of its own", () => {
  const names = ["io.github/x", "io", "IO", "io2", "io-2", "2fa", "笔记"];
  const servers = withSlugs(names.map((name) => ({ name, list: [], entry: {}, disabled: false })));
  expect(servers.map(({ slug }) => slug)).toEqual([
    "io-github-x",
    "io",
    "io-2",
    "io2-2",
    "io-2-3",
    "server-2fa",
    "server",
  ]);
  expect([...parseKeep(["io.github/x.a.b", "io.c", "server-2fa"], servers)]).toEqual([
    ["io.github/x", ["a.b"]],
    ["io", ["c"]],
    ["2fa", ["*"]],
  ]);
});

test.for([
  ["create_issue", {}, {}, true],
  ["get_and_delete", {}, {}, true],
  ["get_page", { readOnlyHint: false }, {}, true],
  ["fetch", { readOnlyHint: true }, { pageUrl: {} }, true],
  ["slack_list_users", {}, {}, false],
  ["status", { readOnlyHint: true }, {}, false],
  ["write_file", { openWorldHint: false }, {}, false],
] as const)("%s with %j and %j is egress: %s", ([name, annotations, properties, expected]) => {
  expect(sendsOut(name, { annotations, inputSchema: { properties } })).toBe(expected);
});
