import { existsSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { checkout, startToolmask, tempProject, toolmask, write } from "../cli/project.ts";
import { CLIENTS, connect, HOST_KEYS } from "../support/clients.ts";
import { startWorkers } from "../support/workers.ts";

const KEY = "0123456789abcdef0123456789abcdef";

/** The project of docs/reference/stdio.md, pinned before it has a Worker. */
async function filesProject() {
  const root = tempProject({
    "wrangler.toml": 'compatibility_date = "2026-12-01"\n',
    "notes/plan.md": "Ship on Friday.",
    "private.txt": "outside the folder",
    "masks/files/upstream.ts": `
      import { bearer, env, secret } from "toolmask";
      import { mcp } from "toolmask/mcp";
      import lock from "./files.lock.ts";
      export const files = mcp({
        name: "files", lock, labels: ["private"], stateful: false,
        url: env("FILES_URL"), auth: bearer(secret("FILES_KEY")),
        stdio: { command: "mcp-server-filesystem", args: [env("FILES_FOLDER", "notes")] },
      });`,
  });
  symlinkSync(join(checkout, "node_modules/.bin"), join(root, "node_modules/.bin"));
  const pinned = await toolmask(root, ["pin", "files", "--tool", "read_text_file", "write_file"]);
  expect(pinned.stdout, pinned.stderr).toMatch(/files pinned in .*\(2 of \d\d tools\)/);
  write(root, {
    "wrangler.toml": `compatibility_date = "2026-12-01"
      [env.notes]
      name = "notes"
      main = "notes.ts"
      vars = { FILES_URL = "https://files.invalid/mcp" }`,
    "notes.ts": `
      import { serve } from "toolmask";
      import { curate } from "toolmask/mcp";
      import { files } from "./masks/files/upstream.ts";
      export default serve({ masks: curate(files) });`,
  });
  return realpathSync(root);
}

async function readAndWrite(root: string, vars: object) {
  const workers = await startWorkers({
    config: join(root, "wrangler.toml"),
    vars: { TOOLMASK_API_KEYS: HOST_KEYS, ...vars },
  });
  onTestFinished(workers.close);
  for (const version of CLIENTS) {
    const { tools, call, close } = await connect(workers.url("notes"), version);
    expect(tools.map((tool: any) => tool.name)).toEqual(["read_text_file", "write_file"]);
    const paths = [1, 2, 3, 4, 5, 6].map((n) => join(root, `notes/${version}-${n}.md`));
    await Promise.all(paths.map((path) => call("write_file", { path, content: `é ${path}` })));
    const read = await Promise.all(paths.map((path) => call("read_text_file", { path })));
    expect(read.map(({ text }) => text)).toEqual(paths.map((path) => `é ${path}`));
    expect(readFileSync(paths[0]!, "utf8")).toBe(`é ${paths[0]}`);
    const outside = await call("read_text_file", { path: join(root, "private.txt") });
    expect(outside).toMatchObject({ isError: true, text: expect.stringMatching(/Access denied/) });
    await close();
  }
}

test("the reference filesystem server is pinned, checked and called", async () => {
  const root = await filesProject();
  expect(await toolmask(root, ["pin", "--check"])).toMatchObject({ code: 0, stderr: "" });
  const input = JSON.stringify({ path: join(root, "notes/plan.md") });
  const called = await toolmask(root, ["call", "notes", "read_text_file", input]);
  expect(called).toMatchObject({ code: 0, stdout: "Ship on Friday.\n" });
  expect(called.stderr).not.toMatch(/lacks/);
  await readAndWrite(root, {});
}, 120_000);

test.for([
  [["files"], "FILES_KEY"],
  [["--shared", "--", "mcp-server-filesystem", "notes"], "TOOLMASK_BRIDGE_KEY"],
] as const)("hosted by bridge %j", { timeout: 120_000 }, async ([words, keyName]) => {
  const root = await filesProject();
  const bridge = startToolmask(root, ["bridge", "--port", "0", ...words], { [keyName]: KEY });
  const [url] = await bridge.until(/http:\/\/127\.0\.0\.1:\d+\/mcp/);
  // With this folder a local process would refuse every path, so the calls prove the hosted one.
  await readAndWrite(root, { FILES_URL: url, FILES_KEY: KEY, FILES_FOLDER: "masks" });

  write(root, { ".dev.vars": `FILES_URL=${url}\nFILES_KEY=another-key-than-the-bridge-has` });
  const path = join(root, "notes/refused.md");
  const input = JSON.stringify({ path, content: "x" });
  expect((await toolmask(root, ["call", "notes", "write_file", input])).code).toBe(1);
  expect(existsSync(path)).toBe(false);
});
