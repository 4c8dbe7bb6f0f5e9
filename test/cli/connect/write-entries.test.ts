import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseClientFile } from "../../../cli/connect/parse-client-file.ts";
import { patchJsonc } from "../../../cli/connect/patch-jsonc.ts";
import { withEntries } from "../../../cli/connect/write-entries.ts";
import { tempProject } from "../project.ts";
import { explain } from "../../../cli/explain.ts";

const url = "http://127.0.0.1:8787/notes/mcp";
const json = (text: string, notes: object = { url }, replace = false) =>
  withEntries(
    text,
    { path: "mcp.json", list: "servers", entries: { notes: { ...notes } }, root: "/here" },
    replace,
  );
const toml = (text: string, notes: object = { url }) =>
  withEntries(text, {
    path: "config.toml",
    list: "mcp_servers",
    entries: { notes: { ...notes } },
    root: "/here",
  });
const onWindows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

const JSON_BEFORE = `// Ours
{
\t"servers": {
\t\t"other": { "command": "x", "id": 9007199254740993 } // about other
\t\t// "off": {}
\t},
}
`;
const JSON_AFTER = `// Ours
{
\t"servers": {
\t\t"other": { "command": "x", "id": 9007199254740993 }, // about other
\t\t// "off": {}
\t\t"notes": {
\t\t\t"url": "${url}"
\t\t}
\t},
}
`;
const TOML_BEFORE = `model = "x" # ours

[mcp_servers.other]
command = "x"
limit = 1.0

# Trusted
[projects."/a"]
trust_level = "trusted"
`;
const TOML_AFTER = `${TOML_BEFORE}\n[mcp_servers.notes]\nurl = "${url}"\n`;

test.each([
  ["JSON", json, JSON_BEFORE, JSON_AFTER],
  ["TOML", toml, TOML_BEFORE, TOML_AFTER],
])("a server is added to %s, and all else stays as it was saved", (_, add, before, after) => {
  expect(add(before)).toBe(after);
  expect(add(after)).toBe(after);
  expect(add(onWindows(before))).toBe(onWindows(after));
  expect(add(onWindows(after))).toBe(onWindows(after));
});

test.each([
  "",
  " \n",
  "// nothing yet",
  "{}",
  '{"servers":{}}',
  "{ // none\n}",
  '{"servers":null}',
])("JSON with no servers gets one: %j", (text) => {
  expect(parseClientFile("mcp.json", json(text))).toEqual({ servers: { notes: { url } } });
});

test.each(["", "# nothing yet", "[mcp_servers]", "mcp_servers = {}"])(
  "TOML with no servers gets one: %j",
  (text) => {
    expect(parseClientFile("a.toml", toml(text))).toEqual({ mcp_servers: { notes: { url } } });
  },
);

test("an update keeps the user's own settings, headers and comments", () => {
  const before = `{
  "servers": {
    "notes": {
      "url": "http://127.0.0.1:1/notes/mcp", // local
      "timeout": 900,
      "trust": true,
      "headers": {
        "x-mine": "1", // mine
        // the key
        "Authorization": "old",
        "x-conversation-id": "old"
      }
    }
  }
}`;
  expect(json(before, { url, timeout: 60, headers: { authorization: "new" } })).toBe(`{
  "servers": {
    "notes": {
      "url": "${url}", // local
      "timeout": 900,
      "trust": true,
      "headers": {
        "x-mine": "1", // mine
        // the key
        "authorization": "new"
      }
    }
  }
}`);
});

test("a change of transport drops the settings that Codex would refuse, and no comment", () => {
  const before = `[mcp_servers.notes]
# where
url = "${url}" # local, "#1"
enabled_tools = ["a"]
[mcp_servers.notes.http_headers]
x-mine = "1" # mine
`;
  const process = { command: "node", args: ["toolmask.js", "stdio"] };
  const after = toml(before, process);
  expect(parseClientFile("a.toml", after).mcp_servers).toEqual({
    notes: { ...process, enabled_tools: ["a"] },
  });
  for (const comment of ["# where", '# local, "#1"', "# mine"]) expect(after).toContain(comment);
  expect(parseClientFile("a.toml", toml(`${after}cwd = "."\n`)).mcp_servers).toEqual({
    notes: { url, enabled_tools: ["a"] },
  });
});

test("another server of the same name is replaced only on request, and lends no header", () => {
  const theirs = '{"servers":{"notes":{"url":"https://example.com/mcp","headers":{"x-key":"1"}}}}';
  expect(() => json(theirs)).toThrow("has another server named notes");
  expect(JSON.parse(json(theirs, { url }, true))).toEqual({ servers: { notes: { url } } });
});

test.each([
  [json, "[]", "not valid JSON"],
  [json, '{"servers":[]}', "must map names to servers"],
  [json, '{"servers":{"a":{}},"servers":{"b":{}}}', "a key twice"],
  [json, `{"a":${"[".repeat(100_000)}`, "not valid JSON"],
  [toml, "[mcp_servers.a", "not valid TOML"],
  [toml, "[[mcp_servers]]", "must map names to servers"],
])("refuses a file that it cannot merge into (%#)", (add, text, message) => {
  expect(() => add(text)).toThrow(message);
});

test("another project's Worker of the same name stays, unless that project is gone", () => {
  const entry = (config: string) => ({
    command: "node",
    args: ["toolmask.js", "stdio", "notes", "--config", config],
  });
  const file = (config: string) => JSON.stringify({ servers: { notes: entry(config) } });
  const other = tempProject({ "wrangler.toml": "" });
  const fresh = entry("/here/wrangler.toml");
  expect(() => json(file(join(other, "wrangler.toml")), fresh)).toThrow("another server named");
  expect(JSON.parse(json(file(join(other, "gone/wrangler.toml")), fresh)).servers.notes).toEqual(
    fresh,
  );
});

test("a server joins the ones that Gemini CLI allows, if it limits them", () => {
  const limited = json('{ "mcp": { "allowed": ["a" /* ours */] } }');
  expect(limited).toContain('["a", "notes" /* ours */]');
  expect(json(limited)).toBe(limited);
  expect(json('{ "mcp": { "allowed": [] } }')).toContain('"allowed": []');
});

test.each(["token = let_me_in", 'token = "let_me_in', 'token = "a"\ntoken = "let_me_in"'])(
  "an error gives the line of broken TOML, and not its text: %j",
  async (line) => {
    const said = await Promise.resolve()
      .then(() => toml(`[mcp_servers.a]\n${line}`))
      .catch(explain);
    expect(said).toMatch(/^config\.toml is not valid TOML: see line [23], column \d+$/);
  },
);

test("any JSON can be patched into any other, and keeps the comments at its top level", async () => {
  const key = fc.constantFrom("a", "b", "c", 'd"//');
  const leaf = fc.oneof(fc.nat(), fc.string(), fc.array(fc.nat(), { maxLength: 2 }));
  const flat = fc.dictionary(key, leaf, { noNullPrototype: true });
  const settings = fc.dictionary(key, fc.oneof(leaf, flat), { noNullPrototype: true });
  const gap = fc.constantFrom("", " ", "\n  ", " /* n, */ ", " // n,\n", "\r\n// n,\r\n");
  const count = (text: string) => text.split(" n,").length;
  const nineGaps = fc.array(gap, { minLength: 9, maxLength: 9 });
  const property = fc.property(settings, settings, nineGaps, (from, to, gaps) => {
    const some = () => gaps.pop();
    const pairs = Object.entries(from).map(
      ([name, value]) => `${some()}${JSON.stringify(name)}: ${JSON.stringify(value)}${some()}`,
    );
    const text = `{${pairs.join(",")}${some()}}`;
    const patched = patchJsonc(text, to);
    expect(parseClientFile("a.json", patched)).toEqual(to);
    expect(count(patched)).toBe(count(text));
  });
  await fc.assert(property, { seed: 17, numRuns: 500 });
});
