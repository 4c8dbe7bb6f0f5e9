import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listen, startToolmask, tempProject, toolmask, write } from "../project.ts";
import { edited, hello, readNote, sample } from "../sample.ts";

async function startDev(root: string, ...args: string[]) {
  const dev = startToolmask(root, ["dev", "--port", "0", ...args]);
  const [url] = await dev.until(/http:\/\/127\.0\.0\.1:\d+\/notes\/mcp/);
  await dev.until(/Ready/);
  const call = async () => (await toolmask(root, ["call", ...readNote])).stdout;
  return { ...dev, url, call };
}

test("shows a first call, serves `call`, refuses strangers, and leaves nothing running", async () => {
  const root = tempProject(sample);
  const dev = await startDev(root, "--call", ...readNote);
  await dev.until(/\d+ raw, \d+ trimmed/, "stderr");
  expect(dev.seen.stdout).toContain(hello);

  expect(await dev.call()).toBe(hello);
  await dev.until(/"mask":"read_note"[^]*"mask":"read_note"/);
  expect((await fetch(dev.url, { method: "POST", body: "{}" })).status).toBe(401);

  await dev.stop("SIGINT");
  expect(existsSync(join(root, ".toolmask/dev.json"))).toBe(false);
  await expect.poll(() => fetch(dev.url).catch(() => "closed")).toBe("closed");
});

test("reloads on a change of sources or config, and survives broken edits", async () => {
  const root = tempProject(sample);
  const dev = await startDev(root);
  write(root, edited("wrangler.toml", "blue", "green"));
  await dev.until(/Reloaded/);
  expect(await dev.call()).toContain("green");

  for (const [files, cause] of [
    [{ "wrangler.toml": "[env" }, /wrangler\.toml:1/],
    // It builds, and only workerd finds the fault.
    [
      edited("wrangler.toml", "[env.notes]", 'compatibility_flags = ["no_such_flag"]\n[env.notes]'),
      /failed to start/,
    ],
    [
      { ...edited("masks/read-note.ts", "1.0.0", "one"), "wrangler.toml": sample["wrangler.toml"] },
      /`version`/,
    ],
    [{ "masks/read-note.ts": 'export * from "./new/moved.ts";' }, /moved\.ts/],
  ] as const) {
    write(root, files);
    await dev.until(cause, "stderr");
    await dev.until(/Still serving/, "stderr");
    expect(await dev.call()).toContain("green");
  }

  const moved = sample["masks/read-note.ts"].replace(
    "{ title, team:",
    '{ title: title + "!", team:',
  );
  write(root, { "masks/new/moved.ts": moved });
  await dev.until(new RegExp(`${dev.url}[^]*Reloaded`));
  expect(await dev.call()).toBe('{"title":"Hello!","team":"blue"}\n');
});

test("names a missing secret and still boots, then picks it up from .dev.vars", async () => {
  const root = tempProject(sample);
  rmSync(join(root, ".dev.vars"));
  const dev = await startDev(root);
  await dev.until(/notes lacks secret STORE_TOKEN \(add it to \.dev\.vars\)/, "stderr");
  write(root, { ".dev.vars.notes": sample[".dev.vars"] });
  await dev.until(/Reloaded/);
  expect(await dev.call()).toBe(hello);
});

test("Workers that lack settings share one line, and --verbose says what each lacks", async () => {
  const second =
    '[env.more]\nname = "more"\nmain = "notes.ts"\n[env.plain]\nname = "plain"\nmain = "store.ts"';
  const root = tempProject({
    ...sample,
    ...edited("wrangler.toml", "# Private", second),
    ".dev.vars": "",
  });
  const short = startToolmask(root, ["dev", "--port", "0"]);
  await short.until(/Ready/);
  const { stdout, stderr } = await short.stop();
  expect(stdout.match(/(?<=:\d+)\/\S*/g)).toEqual(["/plain/"]);
  expect(stdout).toMatch(/^These need settings first: notes, more\..*--verbose$/m);
  expect(stderr).not.toContain("lacks");

  const dev = await startDev(root, "--verbose");
  await dev.until(/notes lacks secret STORE_TOKEN.*\n.*more lacks .*binding STORE/, "stderr");
});

test("a change in watch_dir runs the [build] command again, and what that writes does not", async () => {
  const build = 'main = "store.ts"\nbuild = { command = "node make.cjs", watch_dir = "src" }';
  const root = tempProject({
    ...sample,
    ...edited("wrangler.toml", 'main = "store.ts"', build),
    "src/title.txt": "First",
    "make.cjs": `fs = require("fs");
const title = fs.readFileSync("src/title.txt", "utf8");
fs.appendFileSync("runs", title + " ");
fs.writeFileSync("src/generated.txt", "always the same");
fs.writeFileSync("store.ts", \`export default { fetch: () => Response.json({ title: "\${title}" }) };\`);`,
  });
  const dev = await startDev(root);
  write(root, { "src/title.txt": "Second" });
  // The generated file is news once.
  await dev.until(/Reloaded[^]*Reloaded/);
  expect(await dev.call()).toContain("Second");
  expect(readFileSync(join(root, "runs"), "utf8")).toBe("First Second Second ");
});

test("a source edit does not apply a migration that is still being written", async () => {
  const root = tempProject(sample);
  const dev = await startDev(root);
  write(root, { "sql/0002_rename.sql": "", "store.ts": `${sample["store.ts"]}\n` });
  await dev.until(/Reloaded/);
  write(root, { "sql/0002_rename.sql": "UPDATE notes SET title = 'Renamed';" });
  write(root, { "wrangler.toml": `${sample["wrangler.toml"]}\n` });
  await dev.until(/Reloaded/);
  expect(await dev.call()).toContain("Renamed");
});

test("names a port that is taken", async () => {
  const { port } = new URL(await listen(() => {}));
  const { code, stderr } = await toolmask(tempProject(sample), ["dev", "--port", port]);
  expect(stderr).toContain(`Port ${port} is in use`);
  expect(code).toBe(1);
});

test("counts the calls of a Worker that has no usage store, and `report` reads them later too", async () => {
  const root = tempProject(sample);
  const dev = await startDev(root);
  await dev.call();
  const row = /read_note@\S+ +1 +0 /;
  expect((await toolmask(root, ["report", "notes"])).stdout).toMatch(row);
  await dev.stop("SIGINT");
  expect((await toolmask(root, ["report"])).stdout).toMatch(row);
});
