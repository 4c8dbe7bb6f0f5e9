import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "@decimalturn/toml-patch";
import { expect, test } from "vitest";
import { tempProject, toolmask, write } from "../project.ts";
import { edited, sample } from "../sample.ts";

const files = {
  ...sample,
  ...edited("masks/read-note.ts", "labels: []", "labels: [], timeoutMs: 90_000"),
  "notes.ts": `import { conversations } from "toolmask/state";\n${sample["notes.ts"].replace("] }", "], state: conversations() }")}`,
  "toolmask.toml": `[targets.staging]
subdomain = "acme"
[targets.production.workers.notes]
routes = [{ pattern = "notes.example.com", custom_domain = true }]
[targets.qa]`,
};

test("claude-code gets the local URL, the headers, a timeout that fits, and no key", async () => {
  const root = tempProject(files);
  const { stdout, stderr } = await toolmask(root, ["connect", "notes", "--client", "claude-code"]);
  expect(JSON.parse(stdout)).toEqual({
    mcpServers: {
      notes: {
        type: "http",
        url: "http://127.0.0.1:8787/notes/mcp",
        timeout: 100_000,
        headers: {
          authorization: "Bearer ${TOOLMASK_KEY}",
          "x-tenant-id": "${TOOLMASK_X_TENANT_ID:-}",
          "x-conversation-id": "claude-code-on-this-machine",
          "x-conversation-shared": "true",
        },
      },
    },
  });
  expect(stderr).toContain("sign in with the key in .toolmask/local-key");
  expect(stdout + stderr).not.toContain(
    readFileSync(join(root, ".toolmask/local-key"), "utf8").trim(),
  );
});

test("a local Worker that takes no key gets an id that cannot be guessed, and stays the same", async () => {
  const open = {
    ...files,
    "notes.ts": `import { defineMask, serve } from "toolmask";
import { conversations } from "toolmask/state";
import * as v from "valibot";
const [input, output] = [v.object({}), v.object({})];
const ping = defineMask({ name: "ping", version: "1.0.0", description: "Pings.", input, output });
export default serve({ masks: [ping.run(() => ({}))], auth: "public", state: conversations() });`,
  };
  const idIn = async (root: string) => {
    const { stdout, stderr } = await toolmask(root, ["connect", "notes", "--client", "gemini"]);
    expect(stderr).toContain("sign in with the client's x-conversation-id");
    return JSON.parse(stdout).mcpServers.notes.headers["x-conversation-id"];
  };
  const root = tempProject(open);
  const id = await idIn(root);
  expect(id).toMatch(/^gemini-[\da-f]{32}$/);
  expect(await idIn(root)).toBe(id);
  expect(await idIn(tempProject(open))).not.toBe(id);
});

test("the printed shell line reads the key from a folder of any name", async () => {
  const root = tempProject({});
  const folder = "it's $HOME";
  write(join(root, folder), sample);
  const config = ["--config", `${folder}/wrangler.toml`];
  const { stderr } = await toolmask(root, ["connect", "notes", "--client", "cursor", ...config]);
  const line = `${/export .*/.exec(stderr)![0]}; printenv TOOLMASK_KEY`;
  expect(execFileSync("sh", ["-c", line], { cwd: root, encoding: "utf8" })).toBe(
    readFileSync(join(root, folder, ".toolmask/local-key"), "utf8"),
  );
});

test.each([
  [["--target", "staging"], "https://team-notes-staging.acme.workers.dev/mcp"],
  [["--target", "production"], "https://notes.example.com/mcp"],
  [["--url", "https://other.example.com"], "https://other.example.com/mcp"],
])("cursor gets a deployed Worker: %s", async (args, url) => {
  const tenant = 'a"b\\c';
  const all = ["connect", "notes", "--client", "cursor", "-H", `X-Tenant-Id: ${tenant}`, ...args];
  const { stdout, stderr } = await toolmask(tempProject(files), all);
  expect(JSON.parse(stdout).mcpServers.notes).toEqual({
    url,
    headers: {
      authorization: "Bearer ${env:TOOLMASK_KEY}",
      "x-tenant-id": tenant,
      "x-conversation-id": "${env:TOOLMASK_X_CONVERSATION_ID}",
      "x-conversation-shared": "true",
    },
  });
  expect(stderr).toContain("notes may take 100 s");
});

test.each([
  [["store"], "store is a plain Worker"],
  [["notes", "--target", "qa"], "subdomain in [targets.qa]"],
  [["notes", "store", "--url", "https://example.com"], "the address of one Worker"],
  [["notes", "-H", "Authorization: Bearer tm_1"], "would put a credential in a file"],
  [["notes", "-H", `x-user: tm_${"a".repeat(43)}`], "would put a credential in a file"],
  [["notes", "--write", "-H", "X-Api-Key: 1"], "would put a credential in a file"],
  [["notes", "--write", "--url", "https://example.com/mcp?token=1"], "would put a credential"],
  [["notes", "--stdio", "--target", "staging"], "Leave out --stdio"],
  [["notes", "--replace"], "goes with --write"],
  [["notes", "--file", "mcp.toml"], "cursor reads a .json file"],
  [["notes", "-H", "x-tenant-id: ${HOME}"], "would read as a variable"],
])("refuses %s", async (args, message) => {
  const result = await toolmask(tempProject(files), ["connect", ...args, "--client", "cursor"]);
  expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
});

const url = "http://127.0.0.1:8787/notes/mcp";
const read = (...path: string[]) => readFileSync(join(...path), "utf8");

test("codex gets variables by name, and no conversation id", async () => {
  const args = ["connect", "notes", "--client", "codex", "-H", 'x-team: a"b\\${c}'];
  expect(parse((await toolmask(tempProject(files), args)).stdout)).toEqual({
    mcp_servers: {
      notes: {
        url,
        tool_timeout_sec: 100,
        bearer_token_env_var: "TOOLMASK_KEY",
        http_headers: { "x-team": 'a"b\\${c}' },
        env_http_headers: { "x-tenant-id": "TOOLMASK_X_TENANT_ID" },
      },
    },
  });
});

test.each([
  ["gemini", ".gemini/settings.json", "mcpServers", { httpUrl: url }, "${TOOLMASK_KEY}"],
  ["vscode", ".vscode/mcp.json", "servers", { type: "http", url }, "${env:TOOLMASK_KEY}"],
])("--write makes the file of %s in the project", async (client, path, list, entry, key) => {
  const root = tempProject(files);
  const args = ["connect", "notes", "--client", client, "--write", "-H", "x-tenant-id: acme"];
  expect(await toolmask(join(root, "masks"), args)).toMatchObject({ code: 0, stdout: "" });
  const headers = {
    authorization: `Bearer ${key}`,
    "x-tenant-id": "acme",
    "x-conversation-id": `${client}-on-this-machine`,
    "x-conversation-shared": "true",
  };
  expect(JSON.parse(read(root, path))).toEqual({ [list]: { notes: { ...entry, headers } } });
});

test.each([
  ["gemini", ["-H", "x-tenant-id: $USER"], "would read as a variable"],
  ["sdk", ["--write"], "whose output is code"],
])("%s refuses %s", async (client, args, message) => {
  const result = await toolmask(tempProject(files), [
    "connect",
    "notes",
    "--client",
    client,
    ...args,
  ]);
  expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
});

test("claude-desktop reaches a deployed Worker through stdio, and keeps the key that was filled in", async () => {
  const root = tempProject(files);
  const args = ["connect", "notes", "--client", "claude-desktop", "--target", "production"];
  const written = async () => {
    const { stderr } = await toolmask(root, [...args, "--file", "desktop.json"], {
      TOOLMASK_KEY: "a-key",
    });
    expect(stderr).toContain("Add -H 'x-tenant-id: <value>'");
    return JSON.parse(read(root, "desktop.json")).mcpServers.notes;
  };
  const first = await written();
  expect(first.args.slice(1, 5)).toEqual([
    "stdio",
    "notes",
    "--url",
    "https://notes.example.com/mcp",
  ]);
  expect(first.env).toEqual({ TOOLMASK_KEY: "" });
  const filled = { ...first, env: { TOOLMASK_KEY: "mine" } };
  write(root, { "desktop.json": JSON.stringify({ mcpServers: { notes: filled } }) });
  expect(await written()).toEqual(filled);
});

test("a broken file stays as it is, with nothing left beside it", async () => {
  const broken = '{\n  "mcpServers": {\n    "a": {} "b": {}\n';
  const root = tempProject({ ...files, ".cursor/mcp.json": broken });
  const result = await toolmask(root, ["connect", "notes", "--client", "cursor", "--write"]);
  expect(result.stderr).toContain(
    "mcp.json is not valid JSON: comma expected at line 3, column 13",
  );
  expect(result.code).toBe(1);
  expect(read(root, ".cursor/mcp.json")).toBe(broken);
  expect(readdirSync(join(root, ".cursor"))).toEqual(["mcp.json"]);
});

test("the user is asked for a header only if calls fail without it", async () => {
  const root = tempProject({
    ...files,
    "notes.ts": `import { defineMask, serve, systemArg, timeZone } from "toolmask";
import * as v from "valibot";
const [input, output] = [v.object({}), v.object({})];
const system = { timeZone, language: systemArg({ header: "x-language", harmless: true }) };
const ping = defineMask({ name: "ping", version: "1.0.0", description: "Pings.", input, output, system });
export default serve({ masks: [ping.run(() => ({}))] });`,
  });
  const { stdout, stderr } = await toolmask(root, ["connect", "notes", "--client", "claude-code"]);
  expect(stdout).toContain("TOOLMASK_X_TIME_ZONE");
  expect(stderr).toContain("for the header x-language");
  expect(stderr).not.toContain("x-time-zone");
});
