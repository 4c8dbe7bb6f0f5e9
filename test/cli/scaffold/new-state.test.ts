import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { emptyProject, expectTypes, recordingApi, serveDrafts } from "../import/support.ts";
import { toolmask, write } from "../project.ts";

const Note = { properties: { id: { type: "integer" }, text: { type: "string" } } };
const responses = { 200: { content: { "application/json": { schema: Note } } } };
const notes = (url = "https://notes.example.com") =>
  JSON.stringify({
    openapi: "3.0.3",
    info: { title: "Notes" },
    servers: [{ url }],
    paths: {
      "/note": {
        get: { operationId: "getNote", summary: "Reads the note", responses },
        post: { operationId: "createDraft", summary: "Publishes a draft", responses },
      },
    },
  });

async function project(files: Record<string, string> = {}) {
  const root = emptyProject({ "api.json": notes() });
  const run = (line: string) => toolmask(root, line.split(" "));
  await run("init");
  write(root, files);
  return { root, run, read: (path: string) => readFileSync(join(root, path), "utf8") };
}

test("a read and a write are imported into one Worker that passes check and tracks taint", async () => {
  const { url, seen } = await recordingApi(() => ({ id: 1, text: "Hello" }));
  const { root, run, read } = await project({ "api.json": notes(url) });
  await run("import api.json -o getNote");
  expect(read("wrangler.toml")).not.toContain("conversations");
  const { stdout } = await run("import api.json -o createDraft");
  expect(stdout).toContain("Gave conversation state to notes, order-status");
  expect(stdout).not.toContain("to do");
  expect((await run("new find_customer")).stdout).toContain("state to find-customer");
  expect(await run("check")).toMatchObject({ code: 0 });
  await expectTypes(root);

  const { call, printed } = await serveDrafts(root);
  expect(printed).toContain("x-conversation-id");
  expect((await call("create_draft")).structuredContent).toEqual({ id: 1 });
  await call("get_note");
  expect(await call("create_draft")).toMatchObject({ isError: true });
  expect(seen.map(({ method }) => method)).toEqual(["POST", "GET"]);
}, 180_000);

test("a Worker that no agent holds with the others is left alone", async () => {
  const agents =
    '[check.agents.writer]\nworkers = ["notes"]\n[check.agents.shop]\nworkers = ["order-status"]\n';
  const { run, read } = await project({ "toolmask.toml": agents });
  await run("import api.json -o getNote -o createDraft");
  expect(read("workers/order-status.ts")).not.toContain("conversations");
  expect(await run("check")).toMatchObject({ code: 0 });
});

test("new --state keeps a BOM and CRLF, and changes nothing the second time", async () => {
  const { root, run, read } = await project();
  const files = ["wrangler.toml", "workers/order-status.ts"];
  for (const file of files) write(root, { [file]: `\ufeff${read(file).replaceAll("\n", "\r\n")}` });
  expect((await run("new --state")).stdout).toContain("No Worker needs state");
  expect((await run("new --state --worker order-status")).stdout).not.toContain("to do");
  const after = files.map(read);
  for (const text of after) expect(text).toMatch(/^\ufeff([^\n]*\r\n)+$/);
  expect(await run("check")).toMatchObject({ code: 0 });
  expect((await run("new --state --worker order-status")).stdout).toContain("has state already");
  expect(files.map(read)).toEqual(after);
});

test("what is not plain is left to the user, with the lines to add", async () => {
  const { root, run, read } = await project();
  const entry = read("workers/order-status.ts").replace("serve({", "serve({ ...{},");
  const toml = `${read("wrangler.toml").replace(/^durable_objects.*\n/m, "")}durable_objects.bindings = []\n`;
  write(root, { "workers/order-status.ts": entry, "wrangler.toml": toml });
  const { stdout } = await run("new --state --worker order-status");
  expect(read("wrangler.toml")).toMatch(/bindings = \[.*script_name = "conversations"/);
  expect(stdout).toContain('import { conversations } from "toolmask/state";');
  expect(stdout).not.toContain("Gave");
  expect(read("workers/order-status.ts")).toBe(entry);
  expect(read("wrangler.toml").startsWith(toml.slice(0, -"[]\n".length))).toBe(true);
});

test.for([
  ["import api.json -o createDraft", 'a Worker named "conversations"'],
  ["new a --state", 'a Worker named "conversations"'],
  ["new --state --worker gone", "no [env.gone]"],
])("%s is refused before it writes", async ([line, cause]) => {
  const { root, run, read } = await project({ "workers/conversations.ts": "" });
  const before = read("wrangler.toml");
  expect(await run(line!)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause!) });
  expect(read("wrangler.toml")).toBe(before);
  expect(["masks/a.ts", "masks/notes"].filter((path) => existsSync(join(root, path)))).toEqual([]);
});
