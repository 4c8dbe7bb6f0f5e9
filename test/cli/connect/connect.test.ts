import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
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
  expect(stdout + stderr).not.toContain(
    readFileSync(join(root, ".toolmask/local-key"), "utf8").trim(),
  );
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
  [["notes", "-H", "x-tenant-id: ${HOME}"], "would read as a variable"],
])("refuses %s", async (args, message) => {
  const result = await toolmask(tempProject(files), ["connect", ...args, "--client", "cursor"]);
  expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
});
